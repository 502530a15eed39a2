#pragma once

#include "jobs/job_run.hpp"

namespace marey {

/// The job's own, and then those that all jobs share.
Parameters all_parameters(Job& job, RunOptions& options);

/// The files that these parameters name for reading.
std::vector<Path> named_inputs(const Parameters& parameters);

/// A job and its options as a user gives them. It can be run more than once, each time from the defaults.
struct JobRequest {
  using Make = MakeJob;

  Make make;
  std::map<std::string, std::vector<std::string>> given{};  ///< Words, by parameter. They override `config`.
  std::string config{};

  /// The job and the shared options, set as asked. Throws a UsageError for what is not allowed.
  [[nodiscard]] std::pair<std::unique_ptr<Job>, RunOptions> prepare() const;

  void run(JobListener& listener) const;
};

}  // namespace marey
