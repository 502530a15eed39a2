// What traces of frames that ran one at a time say of each task.
#pragma once

#include "tools/profile/replay.hpp"

namespace marey::tools {

/// Over the frames.
struct TaskTime {
  double median_ms = 0;
  double p10_ms = 0, p90_ms = 0;
  double launches = 0;
};

/// By name, for the tasks on the host or for those on devices. On a device, a task's time is that of its
/// kernels, without the pauses between them. Host tasks that run at the same time divide that time by their
/// threads.
std::map<std::string, TaskTime> task_times(const std::vector<TracedFrames>& traces, Activity where);

/// The chain of work that a frame waits for, when it has the machine to itself. Figures are means.
struct CriticalPath {
  struct Link {
    double ms = 0;
    Activity activity = Activity::host;
    double bytes = 0;  ///< Of a transfer.
  };
  std::map<std::string, Link> links;  ///< By the name of the task or transfer.
  double gaps_ms = 0;                 ///< In which the next link is launched or handed over.
  double launches = 0;

  [[nodiscard]] double total_ms() const;
  /// 0 for what is not on the path.
  [[nodiscard]] double share_of(const std::string& name) const;
};

/// Of a run without overlap. Timing every kernel widens the gaps, so they count only as far as the untraced
/// pace has room for them.
CriticalPath critical_path(const ProfileRun& run);

}  // namespace marey::tools
