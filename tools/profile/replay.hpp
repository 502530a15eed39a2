// A job's recorded frames, replayed from memory under a placement.
#pragma once

#include "tools/profile/pace.hpp"
#include "tools/profile/record.hpp"

namespace marey::tools {

/// Frames of one pipeline. Without overlap, every task and kernel of them was timed.
struct TracedFrames {
  std::vector<Span> spans;
  double runs_per_frame = 1;
};

/// Figures are for a frame of the job, with all of its pipelines.
struct ProfileRun {
  std::string placement;  ///< serial, tbb, dop, device or auto.
  EngineOptions options;
  std::string runs_on;
  int threads = 1;
  Pace pace;
  PipelineReport report;
  std::vector<TracedFrames> traces{};  ///< From a second run, since timing every kernel slows a device.
  std::optional<double> hidden_share{};

  [[nodiscard]] std::string name() const { return options.overlap ? placement : placement + ", no overlap"; }
  [[nodiscard]] std::vector<Span> spans() const;
};

bool place_alike(const EngineOptions& a, const EngineOptions& b);

class Replayer {
 public:
  Replayer(const RecordedJob& job, double seconds, jobs::JobListener& listener)
      : job_(job), seconds_(seconds), listener_(listener) {}

  /// Gives no traces.
  [[nodiscard]] ProfileRun time(const std::string& placement, const EngineOptions& options) const;

  /// With traces. Options that were asked for before are not run again.
  ProfileRun time_and_trace(const std::string& placement, const EngineOptions& options);

  /// An engine that sends its warnings to the listener.
  [[nodiscard]] Engine engine_for(EngineOptions options) const;

 private:
  void trace(ProfileRun& timed) const;
  Pace play(detail::Recording::Replay& replay, std::int64_t first, std::int64_t min_frames,
            double seconds) const;

  const RecordedJob& job_;
  double seconds_;
  jobs::JobListener& listener_;
  std::vector<ProfileRun> traced_;
};

}  // namespace marey::tools
