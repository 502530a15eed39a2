#pragma once

#include "jobs/graph_driver.hpp"

namespace marey::jobs {

/// Defines a job, opens its sinks, and passes its finished frames to them.
class Runner {
 public:
  /// With `handed`, the caller pushes the frames into `graph_driver`, and writes those that come out.
  Runner(Job& job, Run& run, const io::Sources* handed = nullptr);

  [[nodiscard]] const Definition& definition() const { return definition_; }
  GraphDriver& graph_driver() { return graph_driver_; }

  void write(const Frame& frame);

  /// Waits for the writers' threads, and rethrows what one threw.
  void finish_writing();

  /// Writes all frames of the job's inputs, and counts them in `frames_done`.
  void run_to_end(std::int64_t& frames_done);

 private:
  void write_all(std::int64_t& frames_done);

  DefinitionCache cache_;
  Definition definition_;
  std::vector<std::pair<const char*, FrameWriter>> sinks_;  ///< With their names in a trace.
  GraphDriver graph_driver_{definition_};
  Driver& driver_;
};

/// Runs the job and publishes its files. If it fails or is stopped after some frames, those frames are
/// published before the exception goes on; before the first, nothing is.
void execute(Job& job, RunOptions options, JobListener& listener);

}  // namespace marey::jobs
