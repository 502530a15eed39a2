#include "engine/body/body.hpp"

#include <algorithm>
#include <span>

#include "engine/body/segments.hpp"
#include "engine/geometry/rotations.hpp"

namespace marey::body {

BodyState Body::standing(float stature_m, const KnownMeasures& known) const {
  if (known.contains(0)) stature_m = known.at(0);
  BodyState state{.root = {1, 0, 0, 0}};
  for (int dof = 0; dof < model.dof_count; ++dof) state.values[dof] = model.dofs[dof].neutral;
  for (std::size_t i = 0; i < measures.size(); ++i)
    state.values[pose_slots + i] = measures[i].mean * stature_m;
  for (const auto& [measure, metres] : known) state.values[pose_slots + measure] = metres;
  return state;
}

float Body::reach(const BodyState& state, Vec3 direction) const {
  const math::Posed posed{&state, state.values, 1};
  std::array<Rigid, max_joints> frames{};
  world_from_joints(&model, posed, frames.data());
  float farthest = -1e9F;
  for (int ball = 0; ball < 2 * model.part_count; ++ball) {
    const math::Sphere sphere = ball_in_frames(&model.balls[ball], posed, frames.data());
    farthest = std::max(farthest, dot(sphere.centre, direction) + (model.cuboids != 0 ? 0 : sphere.radius));
  }
  return farthest;
}

BodyState Body::straightened(const BodyState& state) const {
  BodyState straight = standing(1);
  std::copy_n(state.values + pose_slots, shape_slots, straight.values + pose_slots);
  return straight;
}

float Body::height(const BodyState& state) const {
  const BodyState straight = straightened(state);

  // A foot is a round capsule here, so a wide shoe or its shadow makes it too thick, and lowers the sole.
  constexpr float max_ankle_height = 0.052F;  // Over the stature, in shoes.
  const float lowest_sole =
      -joints(straight)[left_leg + 2].z + max_ankle_height * state.values[stature_value];
  const float sole = reach(straight, {0, 0, -1});
  return reach(straight, {0, 0, 1}) + (kind == BodyKind::capsules ? std::min(sole, lowest_sole) : sole);
}

Joints Body::joints(const BodyState& state) const {
  const math::Posed posed{&state, state.values, 1};
  std::array<Rigid, max_joints> frames{};
  world_from_joints(&model, posed, frames.data());

  Joints joints{};
  for (std::size_t i = head_top_joint; i < joints.size(); ++i) {
    const math::Sphere sphere = ball_in_frames(&landmarks[i], posed, frames.data());
    joints[i] = sphere.centre + rotated(frames[landmarks[i].joint].turn, {0, 0, sphere.radius});
  }
  joints[pelvis_joint] = 0.5F * (joints[left_leg] + joints[right_leg]);
  joints[neck_joint] = 0.5F * (joints[left_arm] + joints[right_arm]);
  return joints;
}

Feet Body::feet(const BodyState& state) const {
  const SegmentFrames frames = segment_frames(*this, state);
  Feet feet{};
  for (std::size_t i = 0; i < feet.size(); ++i)
    feet[i] = ball_in_frames(&foot_landmarks[i], math::Posed{&state, state.values, 1}, frames.data()).centre;
  return feet;
}

ExportedPoints Body::exported_points(const BodyState& state) const {
  ExportedPoints points{};
  std::ranges::copy(feet(state), std::ranges::copy(joints(state), points.begin()).out);
  return points;
}

BodyState Body::with_legs_exchanged(BodyState state) const {
  // Each leg's degrees of freedom are consecutive, in the same order and with mirrored signs.
  const std::span dofs(model.dofs, model.dof_count);
  const auto first_of = [&](int limb) { return std::ranges::find(dofs, limb, &Dof::limb) - dofs.begin(); };
  const auto count = std::ranges::count(dofs, int{limb_left_leg}, &Dof::limb);
  for (float* values : {+state.values, +state.step}) {
    float* left = values + first_of(limb_left_leg);
    std::swap_ranges(left, left + count, values + first_of(limb_right_leg));
  }
  return state;
}

void place_root(BodyState& state, Vec3 pelvis, Vec3 up, Vec3 ahead) {
  const Quaternion tilt = turn_from_z(up);
  const float heading =
      std::atan2(dot(ahead, rotated(tilt, {0, 1, 0})), dot(ahead, rotated(tilt, {1, 0, 0})));
  const Quaternion root = normalised(tilt * math::turn_about({0, 0, heading}));
  std::ranges::copy(std::array{root.w, root.v.x, root.v.y, root.v.z}, state.root);
  set_root_position(state, pelvis);
  std::fill_n(state.values + root_turn, 3, 0.0F);
}

Vec3 root_direction(const BodyState& state, Vec3 direction) {
  return rotated(math::shared_quaternion(state.root), direction);
}

}  // namespace marey::body
