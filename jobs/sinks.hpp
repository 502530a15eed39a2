// The sinks of a run. Each takes the outputs that have something for it, and knows them only by their types.
// The viewer's is in viewer/playback/job_session.hpp.
#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

/// Writes the files that the outputs name.
FrameWriter open_file_sink(Definition& job);

/// Draws the layers that are shown onto the frames, into the video of `--overlay`.
FrameWriter open_overlay_sink(Definition& job);

/// Hands the outputs to the run's listener as tensors.
FrameWriter open_memory_sink(Definition& job);

}  // namespace marey::jobs
