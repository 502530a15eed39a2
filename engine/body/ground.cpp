#include "engine/body/ground.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "engine/geometry/median.hpp"
#include "engine/geometry/rig.hpp"

namespace marey::body {
namespace {

float cosine_of(float degrees) { return std::cos(degrees * static_cast<float>(CV_PI) / 180); }

/// `axis` or its opposite, whichever points to the same side as `side`.
Vec3 towards(Vec3 side, Vec3 axis) { return (dot(axis, side) < 0 ? -1.0F : 1.0F) * axis; }

Vec3 nearest_axis(Vec3 direction) {
  return towards(direction, std::ranges::max({Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}, {},
                                             [&](Vec3 axis) { return std::abs(dot(axis, direction)); }));
}

/// If so, the world's axes are that camera's, and none of them need be vertical.
bool has_camera_at_origin(const std::vector<Camera>& cameras) {
  const auto distance = [](const Camera& camera) { return length(position_of(camera)); };
  const auto [nearest, farthest] = std::ranges::minmax(cameras, {}, distance);
  return distance(nearest) <= 0.05F * distance(farthest);
}

/// Cameras on tripods do not roll, so one axis of each is horizontal. Nothing if the cameras do not fit that
/// assumption.
std::optional<Vec3> up_of_level_cameras(const std::vector<Camera>& cameras, Vec3 guess) {
  cv::Matx33f scatter;
  for (const Camera& camera : cameras) {
    const Vec3 level = std::ranges::min(
        {math::world_direction(&camera, {1, 0, 0}), math::world_direction(&camera, {0, 1, 0})}, {},
        [&](Vec3 axis) { return std::abs(dot(axis, guess)); });
    const cv::Vec3f row{level.x, level.y, level.z};
    scatter += row * row.t() * (1 / static_cast<float>(cameras.size()));
  }
  cv::Vec3f spreads;
  cv::Matx33f axes;
  cv::eigen(scatter, spreads, axes);
  constexpr float max_roll = 0.02F;
  if (cameras.size() < 3 || spreads[1] < 0.1F || spreads[2] > max_roll * max_roll) return std::nullopt;
  return towards(guess, {axes(2, 0), axes(2, 1), axes(2, 2)});
}

/// From the ankles to the middle of the trunk, which on average is vertical for a person on their feet.
Vec3 stance_of(const Joints& joints) {
  const auto at = [&](int joint) { return joints.at(joint); };
  return normalised(at(neck_joint) + at(pelvis_joint) - at(left_leg + 2) - at(right_leg + 2));
}

}  // namespace

Vec3 guess_up(const std::vector<Camera>& cameras, const multiview::CoarseHull* hull) {
  Vec3 image_up{};
  for (const Camera& camera : cameras) image_up += math::world_direction(&camera, {0, -1, 0});
  const Vec3 up = up_of_level_cameras(cameras, normalised(image_up)).value_or(normalised(image_up));

  // Upright cameras agree with each other. Cameras on their sides do not, and mostly stand above the subject.
  const bool are_upright = length(image_up) > 0.7F * static_cast<float>(cameras.size());
  if (hull == nullptr) {
    Vec3 backwards{};
    for (const Camera& camera : cameras) backwards += math::world_direction(&camera, {0, 0, -1});
    const Vec3 guess = are_upright ? up : normalised(backwards);
    return has_camera_at_origin(cameras) ? guess : nearest_axis(guess);
  }
  if (are_upright) return up;
  Vec3 to_cameras{};
  for (const Camera& camera : cameras) to_cameras += normalised(position_of(camera) - hull->centre());
  return towards(to_cameras, hull->axes().front());
}

Vec3 refine_up(Vec3 guess, const std::vector<Camera>& cameras, const Body& body,
               std::span<const BodyState> poses) {
  std::vector<Vec3> stances;
  Vec3 all{};
  for (const BodyState& pose : poses) all += stances.emplace_back(stance_of(body.joints(pose)));

  // A constant stance with the cameras above it overrides the guess, which is wrong if the cameras hang
  // upside down or all lie on one side.
  Vec3 up = guess;
  const Vec3 pelvis = body.joints(poses.front())[pelvis_joint];
  float camera_height = 0;
  for (const Camera& camera : cameras) camera_height += dot(position_of(camera) - pelvis, normalised(all));
  const auto count = static_cast<float>(poses.size());
  if (length(all) > 0.985F * count && camera_height > 0.2F * static_cast<float>(cameras.size()))
    up = normalised(all);

  Vec3 standing{};
  for (const Vec3 stance : stances) standing += (dot(stance, up) > cosine_of(35) ? stance : Vec3{});
  if (length(standing) > 0.2F * count) up = normalised(standing);
  if (const auto level = up_of_level_cameras(cameras, up); level && dot(*level, up) > cosine_of(20))
    up = *level;

  // A rig that was calibrated on the floor has an axis vertical, and so have most others.
  const Vec3 axis = nearest_axis(up);
  const bool is_on_floor = ground_under(axis, body, poses).floor == 0;
  const float tolerance_deg = is_on_floor ? 30.0F : has_camera_at_origin(cameras) ? 1.0F : 7.0F;
  return dot(axis, up) > cosine_of(tolerance_deg) ? axis : up;
}

std::string describe_direction(Vec3 direction) {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(direction[axis]) == 1)
      return fmt::format("{}{}", direction[axis] < 0 ? "-" : "", "xyz"[axis]);
  }
  return fmt::format("({:.2f}, {:.2f}, {:.2f})", direction.x, direction.y, direction.z);
}

Ground ground_under(Vec3 up, const Body& body, std::span<const BodyState> poses) {
  std::vector<float> lowest;
  for (const BodyState& pose : poses) lowest.push_back(-body.reach(pose, -up));
  const float floor = quantile(lowest, 0.25);
  return {up, std::abs(floor) < 0.15F ? 0 : floor};
}

Rigid z_up_from_rig(const Ground& ground) {
  const auto [x, y, z] = ground.up;
  const float lean = std::hypot(x, y);
  const Vec3 axis = lean > 1e-6F ? Vec3{y / lean, -x / lean, 0} : Vec3{1, 0, 0};
  return {turn_by(std::atan2(lean, z) * axis), {0, 0, -ground.floor}};
}

Rigid y_up_from_rig(const Ground& ground) {
  return {turn_by({-half_turn / 2, 0, 0}) * z_up_from_rig(ground).turn, {0, -ground.floor, 0}};
}

Rigid rig_from_y_up(const Ground& ground) {
  return {inverse(y_up_from_rig(ground).turn), ground.floor * ground.up};
}

Joints moved_joints(const Rigid& motion, Joints joints) {
  for (Vec3& joint : joints) joint = moved_by(motion, joint);
  return joints;
}

}  // namespace marey::body
