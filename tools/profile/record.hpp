#pragma once

#include "scheduler/recording.hpp"
#include "tools/profile/whole_run.hpp"

namespace marey::tools {

struct RecordedPipeline {
  std::shared_ptr<const detail::Recording> recording;
  double runs_per_frame = 1;   ///< Of the job. A detector, say, runs on only some frames.
  bool is_first_pass = false;  ///< It goes through all frames before the job's first result.
};

struct RecordedJob {
  std::vector<RecordedPipeline> pipelines;  ///< The main one is the last.
  WholeRun run;
};

/// Does `run_whole`, and keeps some frames of each of the job's pipelines.
RecordedJob record_job(const jobs::JobRequest& request, const std::string& ending,
                       jobs::JobListener& listener);

}  // namespace marey::tools
