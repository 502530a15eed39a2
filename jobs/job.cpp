#include "jobs/job.hpp"

#include "io/text.hpp"
#include "jobs/job_session.hpp"

namespace marey {

std::unique_ptr<JobSession> Job::take(JobRun& /*run*/) {
  throw UsageError(about().name + " has nothing to view");
}

void Job::deliver(JobRun& /*run*/) { throw UsageError(about().name + " gives its results only as files"); }

MakeJob find_job(const std::string& name) {
  std::vector<std::string> names;
  for (const MakeJob make : job_makers) {
    if (names.emplace_back(make()->about().name) == name) return make;
  }
  throw UsageError("there is no job '" + name + "'; the nearest is '" + io::nearest_name(name, names) + "'");
}

}  // namespace marey
