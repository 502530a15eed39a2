// The folder of `motion` and `background`, which holds one run.
#pragma once

#include "jobs/job_run.hpp"

namespace marey {

/// Has an earlier run's masks removed if this one saves none. Throws if the folder has the results of a range
/// of frames that this run would not give again, unless it is told to overwrite.
void claim_result_folder(JobRun& run, const Path& folder, bool saves_masks);

}  // namespace marey
