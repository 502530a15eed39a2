#pragma once

#include "viewer/playback/job_types.hpp"

namespace marey::viewer {

struct ViewOptions {
  std::string screenshot;
  std::string status;
  bool paused = false;
  double scale = 0;

  Parameters parameters() {
    return {
        option::output("screenshot", screenshot, "F.png", "save the window after the last frame, and quit"),
        option::output("status", status, "F.json",
                       "keep what the window shows, and its statistics, in this file"),
        option::plain("paused", paused, "stop at the first frame"),
        option::number("scale", scale, 0, 4, "", "of text and controls; 0 follows the display")};
  }
};

/// Plays the job in a window, until that is closed or the listener wants a stop. Throws if no window can be
/// had, or if an option is not allowed; other failures show in the window, unless it is for a screenshot.
void view(const JobRequest& request, const ViewOptions& options, const JobListener& listener);

}  // namespace marey::viewer
