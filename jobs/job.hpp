#pragma once

#include <array>
#include <memory>

#include "jobs/parameter.hpp"

namespace marey {

class JobRun;
class JobSession;

/// One task for users, from their files to their results.
class Job {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string example;
  };

  virtual ~Job() = default;

  [[nodiscard]] virtual About about() const = 0;

  /// The rows are bound to this object.
  virtual Parameters parameters() = 0;

  /// Replaces settings that say "auto" with what it chose, so that the report holds them.
  virtual void run(JobRun& run) = 0;

  /// Like `run`, but hands each frame's results to the run's listener. A job that has none throws.
  virtual void deliver(JobRun& run);

  /// Opens the inputs for the viewer. Nothing is written. A job that has nothing to show throws.
  virtual std::unique_ptr<JobSession> take(JobRun& run);
};

std::unique_ptr<Job> make_corners_job();
std::unique_ptr<Job> make_track_job();
std::unique_ptr<Job> make_motion_job();
std::unique_ptr<Job> make_background_job();
std::unique_ptr<Job> make_flow_job();
std::unique_ptr<Job> make_filter_job();
std::unique_ptr<Job> make_body_job();
std::unique_ptr<Job> make_hull_job();
std::unique_ptr<Job> make_features_job();
std::unique_ptr<Job> make_register_job();
std::unique_ptr<Job> make_stereo_job();
std::unique_ptr<Job> make_depth_job();
std::unique_ptr<Job> make_calibrate_job();
std::unique_ptr<Job> make_rig_job();
std::unique_ptr<Job> make_demo_job();

inline constexpr std::array job_makers{
    make_corners_job, make_track_job, make_motion_job,    make_background_job, make_flow_job,
    make_filter_job,  make_body_job,  make_hull_job,      make_features_job,   make_register_job,
    make_stereo_job,  make_depth_job, make_calibrate_job, make_rig_job,        make_demo_job};

using MakeJob = std::unique_ptr<Job> (*)();

/// Throws a UsageError that names the nearest job if none has this name.
MakeJob find_job(const std::string& name);

}  // namespace marey
