#pragma once

#include "io/ordered_workers.hpp"
#include "jobs/output.hpp"
#include "jobs/run.hpp"

namespace marey::jobs {

/// Writes one file or folder beside the job, on threads of its own. Several frames may be encoded at once,
/// and they are stored in their order.
class Writer {
 public:
  using Store = std::function<void()>;

  /// Its threads are called "writer N" in traces, from `first_lane` on.
  Writer(const Run& run, const Path& path, int threads, int first_lane, std::int64_t first_frame);

  /// `encode` gets the frame without its images, and must change nothing that it shares. It waits while too
  /// many frames are unwritten, and rethrows what an earlier one threw.
  void post(const Frame& frame, std::function<Store(const Frame&)> encode);

  void finish() { workers_.finish(); }

  /// Waits for all frames, and says how many were written, if one failed.
  std::optional<std::int64_t> frames_before_failure() { return workers_.failed_task(); }

 private:
  const Run& run_;
  std::string name_;
  int first_lane_;
  std::int64_t first_frame_;
  io::OrderedWorkers workers_;
};

}  // namespace marey::jobs
