// Checking a rig against footage of a person, by their keypoints and by their silhouettes.
#pragma once

#include "engine/body/initialiser.hpp"
#include "jobs/builtin/footage_files.hpp"

namespace marey::jobs {

struct RigCheckInputs {
  FootageFiles files;
  std::vector<std::string> keypoints;
  std::string networks;
  body::StartOptions start;  ///< The unit and the height, where the user has stated them.

  [[nodiscard]] bool has_footage() const {
    return !files.views.empty() || !files.silhouettes.empty() || !files.backgrounds.empty() ||
           !keypoints.empty();
  }
};

struct RigCheck {
  std::optional<body::Subject> subject{};
  bool is_conclusive = true;  ///< Or else only the sizes could be checked.
};

/// Tells the user how well each view agrees. Throws ViewsDisagree if one plainly does not, and an Error if
/// the lags that were given are wrong. `opened` gets the cameras at their recordings' sizes, before the slow
/// work.
RigCheck check_rig(Run& run, const RigCheckInputs& inputs,
                   const std::function<void(const std::vector<Camera>&)>& opened);

}  // namespace marey::jobs
