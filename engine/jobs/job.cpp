#include "engine/jobs/job.hpp"

#include "engine/io/text.hpp"
#include "engine/play/take.hpp"

namespace marey {

std::unique_ptr<Take> Job::take(JobRun& /*run*/) { throw UsageError(about().name + " has nothing to view"); }

void Job::deliver(JobRun& /*run*/) { throw UsageError(about().name + " gives its results only as files"); }

MakeJob find_job(const std::string& name) {
  std::vector<std::string> names;
  for (const MakeJob make : job_makers) {
    if (names.emplace_back(make()->about().name) == name) return make;
  }
  throw UsageError("there is no job '" + name + "'; the nearest is '" + nearest_name(name, names) + "'");
}

}  // namespace marey
