#pragma once

#include "jobs/request.hpp"
#include "scheduler/recording.hpp"

namespace marey::tools {

struct RecordedJob {
  std::shared_ptr<const detail::Recording> recording;
  std::int64_t frames = 0;
  double seconds = 0;  ///< Of the whole job, from its files to its results.
};

/// Runs the job once, with its results going to a temporary file or folder of that `ending`, and keeps some
/// of its frames. Without a range it takes the first hundred.
RecordedJob record_job(jobs::JobRequest request, const std::string& ending, jobs::JobListener& listener);

}  // namespace marey::tools
