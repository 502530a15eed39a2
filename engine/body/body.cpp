#include "engine/body/body.hpp"

#include "cl_kernels/math/kinematics.h"
#include "engine/geometry/vectors.hpp"

namespace marey {

BodyState Body::standing(float stature_m) const {
  BodyState state{.root = {1, 0, 0, 0}};
  for (int dof = 0; dof < model.dof_count; ++dof) state.values[dof] = model.dofs[dof].neutral;
  for (std::size_t i = 0; i < measures.size(); ++i)
    state.values[pose_slots + i] = measures[i].mean * stature_m;
  return state;
}

Joints Body::joints(const BodyState& state) const {
  const math::Posed posed{&state, state.values, 1};
  std::array<math::Rigid, most_joints> frames{};
  world_from_joints(&model, posed, frames.data());

  Joints joints{};
  for (std::size_t i = head_top_joint; i < joints.size(); ++i) {
    const math::Sphere sphere = ball_in_frames(&landmarks[i], posed, frames.data());
    joints[i] = point3(sphere.centre + rotated(frames[landmarks[i].joint].turn, {0, 0, sphere.radius}));
  }
  joints[pelvis_joint] = point3(0.5F * (math::vec3(joints[left_leg]) + math::vec3(joints[right_leg])));
  joints[neck_joint] = point3(0.5F * (math::vec3(joints[left_arm]) + math::vec3(joints[right_arm])));
  return joints;
}

}  // namespace marey
