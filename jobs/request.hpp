#pragma once

#include "jobs/listener.hpp"
#include "jobs/registry.hpp"
#include "jobs/run_options.hpp"

namespace marey::jobs {

/// The job's own, and then those that all jobs share. Throws if two have one name.
Parameters all_parameters(Job& job, RunOptions& options);

/// Throws a UsageError that names the nearest of the job's options if none has this name.
const Parameter& find_parameter(const Parameters& parameters, const std::string& name,
                                const std::string& job);

/// The first that has this trait, or null.
const Parameter* find_parameter(std::span<const Parameter> parameters, Parameter::Trait trait);

/// The files that these parameters name for reading.
std::vector<Path> named_inputs(const Parameters& parameters);

/// A job and its options as a user gives them. It can be run more than once, each time from the defaults.
struct JobRequest {
  std::string job;
  std::map<std::string, std::vector<std::string>> given{};  ///< Words, by parameter. They override `config`.
  std::string config{};

  /// The job with its defaults.
  [[nodiscard]] std::unique_ptr<Job> make() const { return find_job(job).make(); }

  /// The job and the shared options, set as asked. Throws a UsageError for what is not allowed.
  [[nodiscard]] std::pair<std::unique_ptr<Job>, RunOptions> prepare() const;

  /// Gives the job's main output, if it has one that is not given yet.
  void default_out(const std::vector<std::string>& words);

  void run(JobListener& listener) const;
};

}  // namespace marey::jobs
