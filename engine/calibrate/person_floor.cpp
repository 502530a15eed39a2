#include "engine/calibrate/person_floor.hpp"

#include <fmt/format.h>

#include "engine/body/outlines.hpp"
#include "engine/body/segments.hpp"
#include "engine/geometry/median.hpp"
#include "marey/error.hpp"

namespace marey::calibration {
namespace {

using namespace keypoints;

/// In radians: how far from vertical someone is on average, and from level a camera on a tripod.
constexpr double usual_lean = 0.03, usual_roll = 0.04;

/// Over the stature: how far from the floor a footprint is found, by keypoints and by outlines.
constexpr double keypoint_print_noise = 0.008, outline_print_noise = 0.003;

/// What one moment says of the floor.
struct Stance {
  cv::Vec3d mass_centre, leftward;
  std::array<cv::Vec3d, 2> feet;         ///< Their middles.
  std::array<cv::Vec3d, 4> sole_points;  ///< The left heel and toe, and the right ones.
};

/// It needs the shoulders, the hips and the ankles.
std::optional<Stance> stance_of(const Skeleton& skeleton) {
  // Each joint's share of the body's mass, with the head's put on the shoulders.
  constexpr std::array masses{0.155, 0.022, 0.013, 0.155, 0.022, 0.013,
                              0.195, 0.08,  0.035, 0.195, 0.08,  0.035};
  const auto& points = skeleton.points;
  const auto has = [&](int i) { return skeleton.is_located[i]; };
  if (!std::ranges::all_of(trunk_keypoints, has) || !has(left_ankle) || !has(right_ankle))
    return std::nullopt;
  Stance stance{{}, points[left_shoulder] + points[left_hip] - points[right_shoulder] - points[right_hip]};
  double mass = 0;
  for (int i = 0; i < limb_keypoints; ++i) {
    stance.mass_centre += has(i) ? masses[i] * points[i] : cv::Vec3d();
    mass += has(i) ? masses[i] : 0;
  }
  stance.mass_centre /= mass;

  // Without heels and toes, the sole is taken to lie straight below the ankle.
  auto& sole = stance.sole_points;
  for (int i = 0; i < 4; ++i) {
    const cv::Vec3d ankle = points[i < 2 ? left_ankle : right_ankle];
    sole[i] = has(left_heel + i) ? points[left_heel + i]
                                 : ankle + 0.042 * cv::normalize(ankle - stance.mass_centre);
  }
  stance.feet = {0.6 * sole[0] + 0.4 * sole[1], 0.6 * sole[2] + 0.4 * sole[3]};
  return stance;
}

Stance stance_of(const body::Body& body, const BodyState& pose, double unit_m) {
  const auto in_units = [&](Vec3 point) { return cv::Vec3d(point.x, point.y, point.z) / unit_m; };
  Skeleton skeleton{};
  skeleton.is_located.fill(true);
  const Joints joints = body.joints(pose);
  std::ranges::transform(std::span(joints).subspan(body::left_arm), skeleton.points.begin(), in_units);

  // Each foot is a capsule from the heel to the toe, and the left comes first.
  const std::vector<math::Sphere> spheres = body::spheres_of(body.model, pose);
  auto* sole = &skeleton.points[left_heel];
  for (std::size_t ball = 0; ball < spheres.size(); ++ball) {
    const int joint = body.model.balls[ball].joint;
    const bool is_on_foot = joint == body::segment_of(body::left_side, body::at_ankle) ||
                            joint == body::segment_of(body::right_side, body::at_ankle);
    if (is_on_foot && body.model.balls[ball ^ 1U].joint == joint)
      *sole++ = in_units(spheres[ball].centre - Vec3{0, 0, spheres[ball].radius});
  }
  return stance_of(skeleton).value();
}

cv::Vec3d lowest_of(std::span<const cv::Vec3d> points, const cv::Vec3d& up) {
  return std::ranges::min(points, {}, [&](const cv::Vec3d& point) { return point.dot(up); });
}

double floor_height(const std::vector<Stance>& stances, const cv::Vec3d& up) {
  std::vector<float> heights;
  for (const Stance& stance : stances)
    heights.push_back(static_cast<float>(lowest_of(stance.sole_points, up).dot(up)));
  return quantile(heights, 0.35);
}

/// Over time, the centre of mass is above the feet that bear it.
cv::Vec3d mean_axis(const std::vector<Stance>& stances, const cv::Vec3d& up) {
  cv::Vec3d sum;
  for (const auto& [centre, leftward, feet, sole] : stances) {
    const double left_share = 1 / (1 + std::exp((feet[0] - feet[1]).dot(up) / 0.01));
    const cv::Vec3d axis = centre - left_share * feet[0] - (1 - left_share) * feet[1];
    if (up == cv::Vec3d() || cv::normalize(axis).dot(up) > 0.85) sum += axis;
  }
  return sum == cv::Vec3d() ? up : cv::normalize(sum);
}

/// Weighs the person's axis, the plane of their footprints and the cameras' lack of roll.
cv::Vec3d find_up(const std::vector<Stance>& stances, std::span<const PersonCamera> cameras,
                  double footprint_noise) {
  cv::Vec3d up = mean_axis(stances, {});
  for (int round = 0; round < 3; ++round) {
    const cv::Vec3d axis = mean_axis(stances, up);
    const cv::Matx33d level = frame_along(axis, stances.front().leftward);
    cv::Vec3d plane(0, 0, floor_height(stances, axis));  // Two slopes, and a height.
    const auto normal = [&] { return level.t() * cv::Vec3d(plane[0], plane[1], 1); };
    LeastSquares problem;
    problem.add_shared(unknowns_of(plane));
    problem.add_prior(plane[0], 0, usual_lean);
    problem.add_prior(plane[1], 0, usual_lean);

    // A footprint counts once, however long the foot stays there.
    std::vector<cv::Vec3d> prints;
    for (const Stance& stance : stances) {
      const std::span soles(stance.sole_points);
      for (const cv::Vec3d& print : {lowest_of(soles.first(2), up), lowest_of(soles.last(2), up)}) {
        if ((print - lowest_of(soles, up)).dot(up) < 0.015) prints.push_back(print);
      }
    }
    for (const cv::Vec3d& print : prints) {
      const auto alike = std::ranges::count_if(
          prints, [&](const cv::Vec3d& other) { return cv::norm(other - print) < 0.12; });
      const double scale = 1 / std::sqrt(alike);
      problem.add_term(unknowns_of(plane), 1,
                       [&, scale](std::span<double> error) {
                         error[0] = scale * (print.dot(normal()) - plane[2]) / footprint_noise;
                       },
                       {1.5 * scale});
    }
    for (const PersonCamera& camera : cameras) {
      const cv::Matx33d axes = camera.from_world.motion().rotation();
      const int side = std::abs((axes * axis)[0]) < std::abs((axes * axis)[1]) ? 0 : 1;
      problem.add_term(
          unknowns_of(plane), 1,
          [&, axes, side](std::span<double> error) { error[0] = (axes * normal())[side] / usual_roll; },
          {1.5});
    }
    problem.solve();
    up = cv::normalize(normal());
  }
  return up;
}

/// Along the path if that is long and straight, and in either case the way that the person mostly faces.
cv::Vec3d main_direction(const std::vector<Stance>& stances, const cv::Vec3d& middle, const cv::Vec3d& up) {
  cv::Vec3d facing;
  cv::Matx33d scatter;
  for (const Stance& stance : stances) {
    facing += stance.leftward.cross(up);
    const cv::Vec3d offset = up.cross(stance.mass_centre - middle).cross(up);
    scatter += offset * offset.t() * (1 / static_cast<double>(stances.size()));
  }
  cv::Vec3d spreads;
  cv::Matx33d axes;
  cv::eigen(scatter, spreads, axes);
  const cv::Vec3d along(axes.val);
  if (spreads[0] < 0.2 * 0.2 || spreads[0] < 4 * spreads[1]) return facing;
  return along.dot(facing) < 0 ? -along : along;
}

cv::Affine3d floor_from(const std::vector<Stance>& stances, std::span<const PersonCamera> cameras,
                        double print_noise) {
  if (stances.empty())
    throw Error("no two views show the person's feet together, so the floor cannot be found");
  const cv::Vec3d up = find_up(stances, cameras, print_noise);
  cv::Vec3d middle;
  for (const Stance& stance : stances) middle += stance.mass_centre / static_cast<double>(stances.size());
  const cv::Matx33d axes = frame_along(up, main_direction(stances, middle, up));
  return {axes, -(axes * (middle + (floor_height(stances, up) - middle.dot(up)) * up))};
}

}  // namespace

cv::Affine3d floor_under(std::span<const Skeleton> skeletons, std::span<const PersonCamera> cameras) {
  std::vector<Stance> stances;
  for (const Skeleton& skeleton : skeletons) {
    if (const auto stance = stance_of(skeleton)) stances.push_back(*stance);
  }
  return floor_from(stances, cameras, keypoint_print_noise);
}

cv::Affine3d floor_under(const body::Body& body, std::span<const BodyState> poses, double unit_m,
                         std::span<const PersonCamera> cameras) {
  std::vector<Stance> stances;
  for (const BodyState& pose : poses) stances.push_back(stance_of(body, pose, unit_m));
  return floor_from(stances, cameras, outline_print_noise);
}

}  // namespace marey::calibration
