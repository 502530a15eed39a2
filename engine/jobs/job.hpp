#pragma once

#include <memory>

#include "engine/jobs/parameter.hpp"

namespace marey {

class JobRun;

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
};

std::unique_ptr<Job> make_corners_job();
std::unique_ptr<Job> make_track_job();
std::unique_ptr<Job> make_motion_job();
std::unique_ptr<Job> make_background_job();
std::unique_ptr<Job> make_flow_job();
std::unique_ptr<Job> make_filter_job();
std::unique_ptr<Job> make_body_job();
std::unique_ptr<Job> make_hull_job();
std::unique_ptr<Job> make_rig_job();
std::unique_ptr<Job> make_demo_job();

}  // namespace marey
