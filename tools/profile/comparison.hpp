// All that `marey profile` measures.
#pragma once

#include "tools/profile/task_times.hpp"

namespace marey::tools {

/// The tasks' times with all of them at one site, as far as they can be.
struct SiteTimes {
  std::string name;       ///< "host", or a device's.
  EngineOptions options;  ///< That put them there.
  std::map<std::string, TaskTime> tasks;
};

struct BestPlacement {
  ProfileRun replay;
  std::string settings;             ///< The file's text.
  std::optional<WholeRun> check{};  ///< With that file; none if the input can be read only once.
};

struct Comparison {
  struct SweepPoint {
    std::string value;
    std::vector<ProfileRun> runs;
  };

  jobs::JobRequest request;  ///< With a sweep, this and all figures are of its last value.
  int replayed_frames = 0;
  WholeRun whole;
  double decoding_ms = 0;  ///< A frame, with nothing else running.
  ProfileRun given;        ///< Placed as in `whole`.
  CriticalPath path;       ///< Likewise.
  std::vector<ProfileRun> runs;
  std::vector<SiteTimes> sites;  ///< The host is the first.
  BestPlacement best;
  std::string swept;
  std::vector<SweepPoint> sweep;

  [[nodiscard]] const ProfileRun& automatic() const;
};

struct ProfileOptions {
  std::string out = "profile";
  std::string sweep;
  std::string compare;
  double seconds = 1;

  Parameters parameters();

  /// The extension of `out` if it names a job's result file, left over from the job's command; else empty.
  [[nodiscard]] std::string job_ending() const;
};

Comparison compare_placements(const jobs::JobRequest& request, const ProfileOptions& options,
                              jobs::JobListener& listener);

}  // namespace marey::tools
