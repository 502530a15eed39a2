#include <climits>

#include "engine/jobs/job_run.hpp"

namespace marey {

Parameters RunOptions::parameters() {
  constexpr auto optional = Parameter::Role::optional_file;
  return {
      file("device", devices, optional, "DEVICE",
           "auto, none, or an index or part of a name from `marey devices`"),
      choice("placement", placement, {"auto", "dop", "host", "device"}, "where tasks run"),
      file("pin", pins, optional, "TASK=host|device", "put one task there, whatever the placement"),
      bound("no-overlap", no_overlap, "read, transfer and compute one frame at a time, to compare"),
      number("threads", threads, 0, 4096, "", "host threads; 0 is one for each core"),
      file("frames", frames, optional, "A:B", "frames A up to but not including B; either may be left out"),
      number("fps", fps, 0.001, 1e6, "per second", "the frame rate of image files"),
      number("seed", seed, 0, INT_MAX, "", "for everything that draws at random"),
      file("overlay", overlay, optional, "F.mp4", "write a video with the results drawn on it"),
      file("trace", trace, optional, "F.json", "write a timeline for Perfetto"),
      file("report", report, optional, "F.json", "write each task's place, time and reason"),
  };
}

}  // namespace marey
