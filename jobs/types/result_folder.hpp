// The folder of `motion` and `background`, which holds one run.
#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

/// Has an earlier run's masks removed if this one saves none. Refuses a folder with the results of a range of
/// frames that this run would not give again, unless it is told to overwrite.
OutputType result_folder_type(bool saves_masks);

}  // namespace marey::jobs
