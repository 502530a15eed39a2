// `marey batch`: one job over many clips or trials.
#pragma once

#include "jobs/request.hpp"
#include "tools/batch/item.hpp"

namespace marey::tools {

struct BatchOptions {
  std::vector<std::string> items;
  std::string out;
  std::vector<std::string> writes;
  std::string scheduler;

  Parameters parameters();
};

/// The job's parameters as a batch takes them: its operands are options, and its `out` is the batch's.
Parameters parameters_in_batch(Parameters parameters);

/// Does items in this process, and keeps their devices open from one to the next.
class ItemRunner {
 public:
  /// The item with its outcome, which the caller stores. Only an interruption is thrown.
  BatchItem run(BatchItem item, jobs::JobListener& listener);

 private:
  std::optional<Engine> last_engine_;
};

/// Has the workers of the Dask scheduler at `address` do the items. `finish` is handed each with its outcome,
/// once.
using Cluster = std::function<void(const std::string& address, const std::vector<BatchItem>& items,
                                   const jobs::JobListener& listener,
                                   const std::function<void(const BatchItem&)>& finish)>;

/// Does the items that `out` does not hold yet, here or on the `cluster`. After the last, throws if any
/// failed.
void run_batch(const jobs::JobRequest& request, const BatchOptions& options, jobs::JobListener& listener,
               const Cluster& cluster = {});

}  // namespace marey::tools
