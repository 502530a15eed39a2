#pragma once

#include "engine/jobs/body_settings.hpp"
#include "engine/jobs/footage_files.hpp"

namespace marey {

struct BodyFiles {
  FootageFiles footage;
  std::vector<std::string> outs;
  std::string first_pose{};
  std::string shape{};
  std::string save_shape{};
};

/// Tracks a body through the files and writes it. `see` is shown each row as it is written.
void track_body(JobRun& run, const BodyFiles& files, BodySettings& settings,
                const std::function<void(const JointsRow&)>& see = {});

}  // namespace marey
