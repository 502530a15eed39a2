#pragma once

#include "jobs/job_request.hpp"

namespace marey {

struct ViewOptions {
  std::string screenshot;
  std::string status;
  bool paused = false;
  double scale = 0;

  Parameters parameters() {
    constexpr auto optional = Parameter::Role::optional_file;
    return {
        output("screenshot", screenshot, optional, "F.png", "save the window after the last frame, and quit"),
        output("status", status, optional, "F.json",
               "keep what the window shows, and its statistics, in this file"),
        bound("paused", paused, "stop at the first frame"),
        number("scale", scale, 0, 4, "", "of text and controls; 0 follows the display")};
  }
};

/// Plays the job in a window, until that is closed or the listener wants a stop. Throws if no window can be
/// had, or if an option is not allowed; other failures show in the window, unless it is for a screenshot.
void view(const JobRequest& request, const ViewOptions& options, const JobListener& listener);

}  // namespace marey
