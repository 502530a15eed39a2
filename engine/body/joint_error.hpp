#pragma once

#include "engine/body/joints.hpp"

namespace marey::body {

/// Over the frames and joints that have truth, with no alignment. A missing pose or joint counts as 1 m,
/// and as lost; but a pose may lack the top of the head, as those of most other trackers do.
struct JointError {
  double limbs_mm = 0;    ///< Mean over the 12 joints of the limbs.
  double all_mm = 0;      ///< Mean over all 15.
  double lost_share = 0;  ///< Of frames in which a limb's joint is over 200 mm off.
  int frames = 0;
  std::array<bool, joint_names.size()> is_scored{};

  [[nodiscard]] std::string describe() const;
};

/// Rows are paired by their frame numbers.
JointError joint_error(const std::vector<JointsRow>& result, const std::vector<JointsRow>& truth);

/// Renumbers the rows, so that those of the same time have the same frame. Truth that lies between the
/// rows of a slower result is dropped.
void pair_by_time(std::vector<JointsRow>& result, std::vector<JointsRow>& truth);

struct TurnedError {
  JointError error;
  std::string turn;  ///< What the result's axes became, such as "(x, z, -y)".
};

/// Tries the 24 turns of the result that take axes to axes.
TurnedError error_under_best_turn(const std::vector<JointsRow>& result, const std::vector<JointsRow>& truth);

/// After the rigid motion of the whole result that brings it nearest to the truth.
JointError error_after_alignment(std::vector<JointsRow> result, const std::vector<JointsRow>& truth);

}  // namespace marey::body
