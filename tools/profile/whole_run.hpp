// A run of the job from its files to its results, and where its time goes.
#pragma once

#include <set>

#include "jobs/request.hpp"

namespace marey::tools {

struct WholeRun {
  std::int64_t frames = 0;
  double seconds = 0;       ///< With its start.
  double frame_ms = 0;      ///< From one result to the next, once the job is under way.
  double all_frame_ms = 0;  ///< The time from the first decoding to the last writing, for each frame.
  double reading_ms = 0;    ///< For how long the busiest reader worked, for each frame.
  double writing_ms = 0;
  std::string longest_writing;  ///< The name of those spans.

  EngineOptions engine;  ///< As the job resolved them.
  std::string runs_on;
  std::set<std::string> host_tasks, device_tasks;
  std::vector<Span> spans;  ///< Of a long run, only the first ones.
};

/// Runs the job. Its main result goes to a temporary file or folder of that `ending`, and without a range it
/// takes the first hundred frames.
WholeRun run_whole(const jobs::JobRequest& request, const std::string& ending, jobs::JobListener& listener);

/// Runs a job again, with no message, and with all of its files temporary.
struct Repeater {
  [[nodiscard]] WholeRun run(const jobs::JobRequest& request) const;

  /// The time a frame of only reading its inputs; nothing for a job that reads them in a way of its own.
  [[nodiscard]] std::optional<double> time_decoding(const jobs::JobRequest& request,
                                                    const EngineOptions& engine) const;

  std::string ending;
  const jobs::JobListener& listener;
  bool has_first_pass =
      false;  ///< The job goes through all frames before its first result, and that counts too.
};

/// False for a pipe or a camera.
bool can_repeat(const jobs::JobRequest& request);

}  // namespace marey::tools
