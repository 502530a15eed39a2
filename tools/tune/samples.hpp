// Synthetic footage, and jobs on it that together use every knob of the built-in operations.
#pragma once

#include "io/temporary_folder.hpp"
#include "jobs/request.hpp"

namespace marey::tools {

class Samples {
 public:
  static const std::vector<std::string>& job_names();

  /// `is_small` gives small frames, for a CPU device, on which the usual size would take too long.
  explicit Samples(bool is_small) : is_small_(is_small) {}

  /// The footage is written when it is first needed, and lasts as long as this object.
  std::vector<jobs::JobRequest> requests_for(const std::string& job);

 private:
  std::vector<std::string> clip();
  jobs::JobRequest on_scene(const std::string& job);

  bool is_small_;
  io::TemporaryFolder folder_;
  std::optional<jobs::JobRequest> scene_;
};

}  // namespace marey::tools
