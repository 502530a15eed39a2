// `marey batch`: one job over many clips or trials.
#pragma once

#include "jobs/job_request.hpp"

namespace marey {

struct BatchOptions {
  std::vector<std::string> items;
  std::string out;
  std::vector<std::string> writes;
  std::string scheduler;

  Parameters parameters();
};

/// The job's parameters as a batch takes them: its operands are options, and its `out` is the batch's.
Parameters parameters_in_batch(Job& job);

/// Does the items that `out` does not hold yet. After the last, throws if any failed.
void run_batch(const JobRequest& request, const BatchOptions& options, JobListener& listener);

}  // namespace marey
