#pragma once

#include "tools/batch/item.hpp"

namespace marey::tools {

/// Does items in this process, and keeps their devices open from one to the next.
class ItemRunner {
 public:
  /// The item with its outcome, which the caller stores. Only an interruption is thrown.
  BatchItem run(BatchItem item, jobs::JobListener& listener);

 private:
  std::optional<Engine> last_engine_;
};

}  // namespace marey::tools
