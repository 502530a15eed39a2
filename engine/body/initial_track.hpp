#pragma once

#include "engine/body/body.hpp"
#include "engine/body/fit.hpp"

namespace marey::body {

struct FittedPose {
  BodyState state;
  Fit fit;
};

/// What an initialiser proposes: poses for consecutive frames.
struct InitialTrack {
  std::int64_t frame;  ///< Of the first pose.
  std::vector<FittedPose> poses;

  /// The state from which the tracker predicts the pose of one of these frames.
  [[nodiscard]] BodyState state_before(std::int64_t some_frame, const Body& body) const {
    const std::size_t index = some_frame - frame;
    BodyState state = poses.at(index).state;
    std::ranges::fill(state.step, 0.0F);
    for (int dof = 0; dof < body.model.dof_count && index + 1 < poses.size(); ++dof) {
      state.step[dof] = poses[index + 1].state.values[dof] - state.values[dof];
      state.values[dof] -= body.model.dofs[dof].inertia * state.step[dof];
    }
    return state;
  }
};

}  // namespace marey::body
