// Synthetic footage, and jobs on it, for tuning and checking a device.
#pragma once

#include <opencv2/core.hpp>

#include "io/temporary_folder.hpp"
#include "jobs/request.hpp"

namespace marey::tools {

/// Footage is written when it is first needed, and lasts as long as this object.
class Samples {
 public:
  static const std::vector<std::string>& job_names();

  /// `is_small` gives small frames, for a CPU device, on which the usual size would take too long.
  explicit Samples(bool is_small) : is_small_(is_small) {}

  /// Those of all of `job_names` together use every knob of the built-in operations.
  std::vector<jobs::JobRequest> requests_for(const std::string& job);

  /// Together they launch every kernel that a job can. Each writes into the samples' folder.
  std::vector<jobs::JobRequest> requests_for_every_kernel();

 private:
  [[nodiscard]] cv::Size frame_size() const { return is_small_ ? cv::Size(480, 270) : cv::Size(1920, 1080); }
  std::vector<std::string> clip();
  std::vector<std::string> frame(int number);
  std::vector<std::string> image(const std::string& name, const cv::Mat& pixels);
  std::vector<std::string> panning_rig();
  jobs::JobRequest on_scene(const std::string& job);
  std::vector<jobs::JobRequest> further_requests();

  bool is_small_;
  io::TemporaryFolder folder_;
  std::optional<jobs::JobRequest> scene_;
};

}  // namespace marey::tools
