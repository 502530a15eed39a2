#include "engine/calibrate/person_floor.hpp"

#include <fmt/core.h>

#include "engine/geometry/median.hpp"
#include "marey/error.hpp"

namespace marey::calibration {
namespace {

using namespace keypoints;

/// In radians: how far from vertical someone is on average, and from level a camera on a tripod.
constexpr double usual_lean = 0.03, usual_roll = 0.03;

/// Over the stature: how far a footprint is found from the floor, and how high the lowest keypoint lies.
constexpr double footprint_noise = 0.008, lowest_keypoint = 0.012;

/// What one moment says of the floor.
struct Stance {
  cv::Vec3d mass_centre, leftward;
  std::array<cv::Vec3d, 2> feet;  ///< Their middles.
  std::array<cv::Vec3d, 4> sole_points;
};

std::vector<Stance> stances_of(std::span<const Skeleton> skeletons) {
  // Each joint's share of the body's mass, with the head's put on the shoulders.
  constexpr std::array masses{0.155, 0.022, 0.013, 0.155, 0.022, 0.013,
                              0.195, 0.08,  0.035, 0.195, 0.08,  0.035};
  std::vector<Stance> stances;
  for (const auto& [sample, views, points, is_located] : skeletons) {
    if (!std::ranges::all_of(
            std::array{left_shoulder, right_shoulder, left_hip, right_hip, left_ankle, right_ankle},
            [&located = is_located](int i) { return located[i]; }))
      continue;
    Stance& stance = stances.emplace_back();
    double mass = 0;
    for (int i = 0; i < limb_keypoints; ++i) {
      stance.mass_centre += is_located[i] ? masses[i] * points[i] : cv::Vec3d();
      mass += is_located[i] ? masses[i] : 0;
    }
    stance.mass_centre /= mass;
    stance.leftward = points[left_shoulder] + points[left_hip] - points[right_shoulder] - points[right_hip];

    // Without heels and toes, the sole is taken to lie straight below the ankle.
    for (int i = 0; i < 4; ++i) {
      const cv::Vec3d ankle = points[i < 2 ? left_ankle : right_ankle];
      stance.sole_points[i] = is_located[left_heel + i]
                                  ? points[left_heel + i]
                                  : ankle + 0.03 * cv::normalize(ankle - stance.mass_centre);
    }
    const auto& sole = stance.sole_points;
    stance.feet = {0.6 * sole[0] + 0.4 * sole[1], 0.6 * sole[2] + 0.4 * sole[3]};
  }
  if (stances.empty())
    throw Error("no two views show the person's feet together, so the floor cannot be found");
  return stances;
}

cv::Vec3d lowest_of(std::span<const cv::Vec3d> points, const cv::Vec3d& up) {
  return std::ranges::min(points, {}, [&](const cv::Vec3d& point) { return point.dot(up); });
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
cv::Vec3d find_up(const std::vector<Stance>& stances, std::span<const PersonCamera> cameras) {
  cv::Vec3d up = mean_axis(stances, {});
  for (int round = 0; round < 3; ++round) {
    const cv::Vec3d axis = mean_axis(stances, up);
    const cv::Matx33d level = frame_along(axis, stances.front().leftward);
    cv::Vec3d plane(0, 0, lowest_of(stances.front().sole_points, up).dot(axis));  // Two slopes, and a height.
    const auto normal = [&] { return level.t() * cv::Vec3d(plane[0], plane[1], 1); };
    LeastSquares problem;
    problem.add_shared(unknowns_of(plane));
    problem.add_prior(plane[0], 0, usual_lean);
    problem.add_prior(plane[1], 0, usual_lean);

    // A footprint counts once, however long the foot stays there.
    std::vector<cv::Vec3d> prints;
    for (const Stance& stance : stances) prints.push_back(lowest_of(stance.sole_points, up));
    for (const cv::Vec3d& print : prints) {
      const auto alike = std::ranges::count_if(
          prints, [&](const cv::Vec3d& other) { return cv::norm(other - print) < 0.25; });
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
    if (getenv("DBG")) fmt::print("up slopes {:.2f} {:.2f} deg\n", plane[0] * 57.3, plane[1] * 57.3);  // TMP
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

}  // namespace

cv::Affine3d floor_under(std::span<const Skeleton> skeletons, std::span<const PersonCamera> cameras) {
  const std::vector<Stance> stances = stances_of(skeletons);
  const cv::Vec3d up = find_up(stances, cameras);
  cv::Vec3d middle;
  std::vector<float> heights;
  for (const Stance& stance : stances) {
    middle += stance.mass_centre / static_cast<double>(stances.size());
    heights.push_back(static_cast<float>(lowest_of(stance.sole_points, up).dot(up)));
  }
  const cv::Matx33d axes = frame_along(up, main_direction(stances, middle, up));
  return {axes, -(axes * (middle + (quantile(heights, 0.35) - lowest_keypoint - middle.dot(up)) * up))};
}

}  // namespace marey::calibration
