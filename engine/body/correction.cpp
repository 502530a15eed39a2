#include "engine/body/correction.hpp"

#include <opencv2/core.hpp>

#include "engine/body/shape_fit.hpp"

namespace marey::body {
namespace {

/// Where the joints should be, and how much each matters.
struct InverseKinematics {
  static constexpr int count = 3 * joint_names.size();

  const Body& body;
  Joints targets;
  std::array<float, joint_names.size()> weights;

  [[nodiscard]] cv::Vec<float, count> residuals(const BodyState& state) const {
    const Joints joints = body.joints(state);
    cv::Vec<float, count> all;
    for (int i = 0; i < count; ++i) all[i] = weights[i / 3] * (targets[i / 3][i % 3] - joints[i / 3][i % 3]);
    return all;
  }

  /// Levenberg-Marquardt.
  [[nodiscard]] BodyState solve(BodyState state, int iterations) const {
    const int dofs = body.model.dof_count;
    double damping = 1e-2;
    for (int iteration = 0; iteration < iterations; ++iteration) {
      const auto residual = residuals(state);
      cv::Mat1f jacobian(dofs, count);
      for (int dof = 0; dof < dofs; ++dof) {
        constexpr float epsilon = 2e-3F;
        BodyState perturbed = state;
        perturbed.values[dof] += epsilon;
        const auto derivative = (residual - residuals(perturbed)) / epsilon;
        const Dof& limits = body.model.dofs[dof];
        const bool is_at_limit = derivative.dot(residual) > 0 ? state.values[dof] >= limits.most
                                                              : state.values[dof] <= limits.least;
        for (int i = 0; i < count; ++i) jacobian(dof, i) = is_at_limit ? 0 : derivative[i];
      }
      cv::Mat1f step;
      cv::solve(jacobian * jacobian.t() + damping * cv::Mat1f::eye(dofs, dofs), jacobian * cv::Mat(residual),
                step, cv::DECOMP_LU);
      BodyState moved = state;
      for (int dof = 0; dof < dofs; ++dof) {
        const Dof& limits = body.model.dofs[dof];
        moved.values[dof] = std::clamp(state.values[dof] + step(dof), limits.least, limits.most);
      }
      const bool is_better = cv::norm(residuals(moved)) < cv::norm(residual);
      if (is_better) state = moved;
      damping = is_better ? std::max(damping / 3, 1e-5) : 5 * damping;
    }
    return state;
  }
};

}  // namespace

BodyState with_joint_at(const Body& body, const BodyState& state, int joint, Vec3 target) {
  InverseKinematics solver{body, body.joints(state), {}};
  if (joint == pelvis_joint) {
    BodyState moved = state;
    set_root_position(moved, root_position_of(state) + (target - solver.targets[joint]));
    return moved;
  }
  solver.weights.fill(3);
  const int limb = joint / 3 * 3;
  if (joint >= left_arm) {
    const int first_free = joint == limb ? limb : limb + 1;
    std::fill(solver.weights.begin() + first_free, solver.weights.begin() + limb + 3, 0.03F);
  }
  if (joint == neck_joint || joint == limb) {
    for (float& weight : solver.weights) weight /= 15;  // The trunk has to give way.
  }
  solver.targets[joint] = target;
  solver.weights[joint] = 1;
  return solver.solve(state, 12);
}

BodyState pose_from_joints(const Body& body, const BodyState& state, Joints joints) {
  InverseKinematics solver{body, body.joints(state), {}};
  for (std::size_t i = 0; i < joints.size(); ++i) {
    solver.weights[i] = is_known(joints[i]) ? 1 : 0.05F;
    if (is_known(joints[i])) solver.targets[i] = joints[i];
  }
  BodyState posed = solver.solve(state, 30);

  // The solver cannot turn the body round, so if it stays far off, start from scratch too.
  if (constexpr double near_m = 0.01; cv::norm(solver.residuals(posed)) > near_m) {
    BodyState from_scratch = solver.solve(fit_to_joints(body, solver.targets, measures_of(body, state)), 30);
    from_scratch.key = state.key;
    if (cv::norm(solver.residuals(from_scratch)) < cv::norm(solver.residuals(posed))) posed = from_scratch;
  }
  std::ranges::fill(posed.step, 0.0F);
  return posed;
}

Joints with_sides_swapped(Joints joints) {
  for (const int left : {left_arm, left_leg})
    std::swap_ranges(joints.begin() + left, joints.begin() + left + 3, joints.begin() + left + 3);
  return joints;
}

}  // namespace marey::body
