#include "engine/body/correction.hpp"

#include <opencv2/core.hpp>

#include "engine/body/shape_fit.hpp"

namespace marey {
namespace {

/// Where the joints should be, and how much each matters.
struct JointPulls {
  static constexpr int count = 3 * joint_names.size();

  const Body& body;
  Joints targets;
  std::array<float, joint_names.size()> weights;

  [[nodiscard]] cv::Vec<float, count> misses(const BodyState& state) const {
    const Joints joints = body.joints(state);
    cv::Vec<float, count> all;
    for (int i = 0; i < count; ++i) all[i] = weights[i / 3] * (targets[i / 3][i % 3] - joints[i / 3][i % 3]);
    return all;
  }

  /// Levenberg-Marquardt.
  [[nodiscard]] BodyState pull(BodyState state, int iterations) const {
    const int dofs = body.model.dof_count;
    double damping = 1e-2;
    for (int iteration = 0; iteration < iterations; ++iteration) {
      const auto missed = misses(state);
      cv::Mat1f slopes(dofs, count);
      for (int dof = 0; dof < dofs; ++dof) {
        constexpr float nudge = 2e-3F;
        BodyState nudged = state;
        nudged.values[dof] += nudge;
        const auto slope = (missed - misses(nudged)) / nudge;
        const Dof& limits = body.model.dofs[dof];
        const bool is_stuck =
            slope.dot(missed) > 0 ? state.values[dof] >= limits.most : state.values[dof] <= limits.least;
        for (int i = 0; i < count; ++i) slopes(dof, i) = is_stuck ? 0 : slope[i];
      }
      cv::Mat1f step;
      cv::solve(slopes * slopes.t() + damping * cv::Mat1f::eye(dofs, dofs), slopes * cv::Mat(missed), step,
                cv::DECOMP_LU);
      BodyState moved = state;
      for (int dof = 0; dof < dofs; ++dof) {
        const Dof& limits = body.model.dofs[dof];
        moved.values[dof] = std::clamp(state.values[dof] + step(dof), limits.least, limits.most);
      }
      const bool is_better = cv::norm(misses(moved)) < cv::norm(missed);
      if (is_better) state = moved;
      damping = is_better ? std::max(damping / 3, 1e-5) : 5 * damping;
    }
    return state;
  }
};

}  // namespace

BodyState with_joint_at(const Body& body, const BodyState& state, int joint, Vec3 place) {
  JointPulls pulls{body, body.joints(state), {}};
  if (joint == pelvis_joint) {
    BodyState moved = state;
    for (int i = 0; i < 3; ++i) moved.values[root_position + i] += place[i] - pulls.targets[joint][i];
    return moved;
  }
  pulls.weights.fill(3);
  const int limb = joint / 3 * 3;
  if (joint >= left_arm) {
    const int first_free = joint == limb ? limb : limb + 1;
    std::fill(pulls.weights.begin() + first_free, pulls.weights.begin() + limb + 3, 0.03F);
  }
  if (joint == neck_joint || joint == limb) {
    for (float& weight : pulls.weights) weight /= 15;  // The trunk has to give way.
  }
  pulls.targets[joint] = place;
  pulls.weights[joint] = 1;
  return pulls.pull(state, 12);
}

BodyState posed_as(const Body& body, const BodyState& state, Joints joints) {
  JointPulls pulls{body, body.joints(state), {}};
  for (std::size_t i = 0; i < joints.size(); ++i) {
    pulls.weights[i] = is_known(joints[i]) ? 1 : 0.05F;
    if (is_known(joints[i])) pulls.targets[i] = joints[i];
  }
  BodyState posed = pulls.pull(state, 30);

  // No small steps lead to a pose that faces another way.
  if (constexpr double near_m = 0.01; cv::norm(pulls.misses(posed)) > near_m) {
    KnownMeasures shape;
    for (int i = 0; i < std::ssize(body.measures); ++i) shape[i] = state.values[pose_slots + i];
    BodyState afresh = pulls.pull(fit_to_joints(body, pulls.targets, shape), 30);
    afresh.key = state.key;
    if (cv::norm(pulls.misses(afresh)) < cv::norm(pulls.misses(posed))) posed = afresh;
  }
  std::ranges::fill(posed.step, 0.0F);
  return posed;
}

Joints with_sides_swapped(Joints joints) {
  for (const int left : {left_arm, left_leg})
    std::swap_ranges(joints.begin() + left, joints.begin() + left + 3, joints.begin() + left + 3);
  return joints;
}

}  // namespace marey
