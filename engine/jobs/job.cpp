#include "engine/jobs/job.hpp"

#include "engine/play/take.hpp"

namespace marey {

std::unique_ptr<Take> Job::take(JobRun& /*run*/) { throw UsageError(about().name + " has nothing to view"); }

}  // namespace marey
