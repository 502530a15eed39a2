// `marey batch`: one job over many clips or trials.
#pragma once

#include "jobs/request.hpp"
#include "tools/batch/item.hpp"

namespace marey::tools {

struct BatchOptions {
  std::vector<std::string> items;
  std::string out;
  std::vector<std::string> writes;
  int in_flight = 0;
  std::string scheduler;

  Parameters parameters();
};

/// The job's parameters as a batch takes them: its operands are options, and its `out` is the batch's.
Parameters parameters_in_batch(Parameters parameters);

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
