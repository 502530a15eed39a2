// A batch's items in this process.
#pragma once

#include <mutex>

#include "tools/batch/item.hpp"

namespace marey::tools {

/// Does items, and keeps their devices open from one to the next.
class ItemRunner {
 public:
  /// The item with its outcome, which the caller stores. Only an interruption is thrown. Several threads may
  /// call it at once.
  BatchItem run(BatchItem item, jobs::JobListener& listener);

 private:
  std::mutex mutex_;
  std::optional<Engine> last_engine_;
};

/// How many items to have in flight, if each takes so much of the device's memory.
int items_in_flight(const Engine& engine, std::size_t device_bytes);

/// Does `in_flight` items at a time. With 0, the first frame of an item shows how many suit the machine.
/// `finish` is handed each item with its outcome, on the calling thread.
void run_locally(const std::vector<BatchItem>& items, int in_flight, jobs::JobListener& listener,
                 const std::function<void(const BatchItem&)>& finish);

}  // namespace marey::tools
