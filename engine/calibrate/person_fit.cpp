#include "engine/calibrate/person_fit.hpp"

#include <fmt/format.h>

#include "engine/calibrate/person_floor.hpp"
#include "engine/calibrate/person_start.hpp"
#include "marey/error.hpp"
#include "marey/parallel.hpp"

namespace marey::calibration {
namespace {

/// As `PersonCamera::motion`. Someone who stands at ease stays under a third of it.
constexpr float min_person_motion = 0.08F;

/// As `PersonAdjustment::misses`, and `PersonRigDeviations::distances`. Beyond them a rig is refused.
constexpr double max_keypoint_miss = 0.025, max_distance_deviation = 0.2;

constexpr std::size_t max_adjusted_moments = 300;
constexpr double final_tolerance = 1.5;

void require_motion(std::span<const PersonCamera> cameras) {
  for (const PersonCamera& camera : cameras) {
    if (std::ranges::none_of(camera.samples, &std::optional<Pose2D>::has_value))
      throw Error(fmt::format(
          "'{}' shows nobody; all of a person must be in view, and fill a fifth of its height", camera.name));
  }
  const PersonCamera& stillest = *std::ranges::min_element(cameras, {}, &PersonCamera::motion);
  if (stillest.motion() >= min_person_motion) return;
  throw Error(
      fmt::format("the person in '{}' stands still, which tells neither where the cameras are nor their "
                  "lags; record someone "
                  "who walks about and swings their arms",
                  stillest.name));
}

/// What the deviations are of, in the same order as those.
std::array<std::vector<double>, 4> judged_values(const PersonAdjustment& fit) {
  std::array<std::vector<double>, 4> values;
  const cv::Vec3d up(floor_under(fit.skeletons, fit.cameras).rotation().row(2).val);

  // The scale comes from the person's height in the end, whatever their proportions are taken to be.
  double size = 0, count = 0;
  for (const Skeleton& skeleton : fit.skeletons) {
    if (!skeleton.is_located[keypoints::left_shoulder] || !skeleton.is_located[keypoints::right_ankle])
      continue;
    size += cv::norm(skeleton.points[keypoints::left_shoulder] - skeleton.points[keypoints::right_ankle]);
    ++count;
  }
  for (std::size_t i = 0; i < fit.cameras.size(); ++i) {
    const PersonCamera& camera = fit.cameras[i];
    for (const PersonCamera& other : std::span(fit.cameras).first(i))
      values[0].push_back(
          std::log(cv::norm(camera.from_world.position() - other.from_world.position()) * count / size));
    std::ranges::copy((camera.from_world.motion().rotation() * up).val, std::back_inserter(values[1]));
    values[2].push_back(std::log(camera.lens.fx));
    values[3].push_back(camera.lag);
  }
  return values;
}

}  // namespace

PersonAdjustment fit_rig_to_person(std::vector<PersonCamera> cameras, int max_lag,
                                   const std::function<void()>& between_steps) {
  require_motion(cameras);
  place_roughly(cameras, max_lag);
  PersonAdjustment fit(std::move(cameras));
  for (const auto& [moments, tolerance] : {std::pair<std::size_t, double>{40, 6},
                                           {60, 3},
                                           {max_adjusted_moments, final_tolerance},
                                           {max_adjusted_moments, final_tolerance}}) {
    between_steps();
    fit.gather(moments);
    fit.adjust(15, tolerance);
  }

  const std::vector<double> misses = fit.misses();
  if (const auto worst = std::ranges::max_element(misses); !(*worst < max_keypoint_miss)) {
    throw Error(
        fmt::format("'{}' does not fit the other cameras: its keypoints stay {:.1f}% of the person's height "
                    "off; no camera may "
                    "move or zoom, and only one person should be in view",
                    fit.cameras[worst - misses.begin()].name, 100 * *worst));
  }
  return fit;
}

/// A jackknife. A formal covariance would be far too hopeful, since a detector's errors persist: over time,
/// and for each kind of joint.
PersonRigDeviations deviations_of(PersonAdjustment whole) {
  constexpr int stretches = 4;
  constexpr std::array joints{keypoints::left_wrist, keypoints::left_elbow, keypoints::left_shoulder,
                              keypoints::left_hip,   keypoints::left_knee,  keypoints::left_ankle};
  whole.gather(80);
  whole.adjust(6, final_tolerance);
  std::vector<std::array<std::vector<double>, 4>> parts(stretches + joints.size());
  parallel_for(static_cast<int>(parts.size()), 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      PersonAdjustment part = whole;
      const auto boundary = [&](int stretch) {
        return part.skeletons.begin() + stretch * std::ssize(whole.skeletons) / stretches;
      };
      if (i < stretches) {
        part.skeletons.erase(boundary(i), boundary(i + 1));
      } else {
        part.left_out_point = joints[i - stretches];
      }
      part.adjust(6, final_tolerance);
      part.gather(80);
      parts[i] = judged_values(part);
    }
  });

  const auto centre = judged_values(whole);
  std::array<double, 4> worst{};
  for (std::size_t kind = 0; kind < worst.size(); ++kind) {
    for (std::size_t i = 0; i < centre[kind].size(); ++i) {
      double variance = 0;
      for (const auto& part : parts) variance += 0.8 * std::pow(part[kind][i] - centre[kind][i], 2);
      worst[kind] = std::max(worst[kind], std::sqrt(variance));
    }
  }
  if (!(worst[0] < max_distance_deviation)) {
    throw Error(
        fmt::format("the distances between the cameras are uncertain by {:.0f}%; record for longer, with the "
                    "person walking "
                    "all over the space that they share",
                    100 * worst[0]));
  }
  return {worst[0], worst[1], worst[2], worst[3]};
}

}  // namespace marey::calibration
