#pragma once

#include "marey/job.hpp"

namespace marey::jobs {

struct KnownJob {
  Job::About about;
  MakeJob make;
  std::string command;  ///< What a user types to run it, such as "marey motion".
};

/// The built-in jobs, and then those that the program has added.
std::vector<KnownJob> known_jobs();

/// Throws a UsageError that names the nearest job if none has this name.
KnownJob find_job(const std::string& name);

void add_job(const MakeJob& make, const std::string& command);

}  // namespace marey::jobs
