// One job's frames, replayed under each placement.
#pragma once

#include "tools/profile/pace.hpp"
#include "tools/profile/record.hpp"

namespace marey::tools {

struct ProfileRun {
  std::string placement;  ///< serial, tbb, dop, device or auto.
  bool overlap = true;
  std::string runs_on;
  Pace pace;
  PipelineReport report;
  std::vector<Span> spans{};  ///< From a second run, with tracing on.
  std::optional<double> hidden_share{};

  [[nodiscard]] std::string name() const { return overlap ? placement : placement + ", no overlap"; }
};

struct Comparison {
  struct SweepPoint {
    std::string value;
    std::vector<ProfileRun> runs;
  };

  std::string job;
  std::int64_t job_frames = 0;
  double job_seconds = 0;
  int replayed_frames = 0;
  std::vector<ProfileRun> runs;  ///< With a sweep, at its last value.
  std::string swept;
  std::vector<SweepPoint> sweep;

  [[nodiscard]] const ProfileRun& automatic() const;
};

struct ProfileOptions {
  std::string out = "profile";
  std::string sweep;
  double seconds = 1;

  Parameters parameters();

  /// The extension of `out` if it names a job's result file, left over from the job's command; else empty.
  [[nodiscard]] std::string job_ending() const;
};

Comparison compare_placements(const jobs::JobRequest& request, const ProfileOptions& options,
                              jobs::JobListener& listener);

}  // namespace marey::tools
