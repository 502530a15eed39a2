// A run of the job from its files to its results, and where its time goes.
#pragma once

#include <set>

#include "jobs/request.hpp"

namespace marey::tools {

/// Times are for each frame. Decoding, the engine and writing work side by side.
struct WholeRun {
  std::int64_t frames = 0;
  double seconds = 0;      ///< With its start.
  double frame_ms = 0;     ///< From the first decoding to the last writing.
  double decoding_ms = 0;  ///< Of the busiest reader.
  double engine_ms = 0;    ///< For how long any task, launch or transfer was under way.
  double writing_ms = 0;
  std::string longest_writing;  ///< The name of those spans.

  EngineOptions engine;  ///< As the job resolved them.
  std::string runs_on;
  std::set<std::string> host_tasks, device_tasks;
  std::vector<Span> spans;  ///< Of a long run, only the first ones.
};

/// Runs the job. Its main result goes to a temporary file or folder of that `ending`, and without a range it
/// takes the first hundred frames.
WholeRun run_whole(jobs::JobRequest request, const std::string& ending, jobs::JobListener& listener);

/// The same again, with no message, and with all of its files temporary.
WholeRun repeat_whole(jobs::JobRequest request, const std::string& ending, const jobs::JobListener& listener);

/// False for a pipe or a camera.
bool can_repeat(const jobs::JobRequest& request);

}  // namespace marey::tools
