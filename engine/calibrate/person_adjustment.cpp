#include "engine/calibrate/person_adjustment.hpp"

#include "engine/geometry/median.hpp"

namespace marey::calibration {
namespace {

using namespace keypoints;

/// Over the stature: by how much a detector usually misses a joint.
constexpr double keypoint_noise = 0.008;

/// A distance that stays the same, on the left side and on the right. All are shares of the stature.
struct RigidLink {
  int from, to;
  double length;
  double spread;  ///< Among people and detectors.
  double wobble;  ///< From moment to moment.
};

constexpr std::array<RigidLink, 10> rigid_links{{{left_shoulder, left_hip, 0.29, 0.012, 0.012},
                                                 {left_hip, left_knee, 0.24, 0.012, 0.008},
                                                 {left_knee, left_ankle, 0.235, 0.012, 0.008},
                                                 {left_shoulder, left_elbow, 0.16, 0.012, 0.008},
                                                 {left_elbow, left_wrist, 0.145, 0.012, 0.008},
                                                 {left_shoulder, right_shoulder, 0.2, 0.03, 0.012},
                                                 {left_hip, right_hip, 0.115, 0.03, 0.012},
                                                 {left_heel, left_toe, 0.105, 0.03, 0.015},
                                                 {left_ankle, left_toe, 0.095, 0.03, 0.015},
                                                 {left_ankle, left_heel, 0.035, 0.03, 0.015}}};

/// The long bones, whose sum sets the unit.
constexpr int measuring_links = 3;

double weight_of(const ImagePoint& seen, int point) {
  return seen.confidence < min_confidence ? 0 : seen.confidence * (point < limb_keypoints ? 1 : 0.6);
}

}  // namespace

PersonAdjustment::PersonAdjustment(std::vector<PersonCamera> some)
    : cameras(std::move(some)), zooms_(cameras.size()) {
  std::ranges::transform(rigid_links, std::back_inserter(bone_lengths_), &RigidLink::length);
}

cv::Vec2d PersonAdjustment::error_px(const Skeleton::View& view, int point, const cv::Vec3d& at) const {
  const PersonCamera& camera = cameras[view.camera];
  const Vec2 seen = view.seen.pose[point].at, velocity = view.seen.velocities[point];
  const cv::Vec2d centre(camera.lens.cx, camera.lens.cy);
  return centre +
         std::exp(zooms_[view.camera]) * (camera.lens.project(camera.from_world.motion() * at) - centre) -
         cv::Vec2d(seen.x, seen.y) - (camera.lag - view.assumed_lag) * cv::Vec2d(velocity.x, velocity.y);
}

/// The point nearest to the rays. Each view also gives a rough distance by the person's size in it, which
/// settles what the rays leave open.
void PersonAdjustment::locate(Skeleton& skeleton) const {
  for (int i = 0; i < body_points; ++i) {
    struct WeightedRay {
      cv::Vec3d guess, direction;
      double weight;
    };
    std::vector<WeightedRay> rays;
    for (const Skeleton::View& view : skeleton.views) {
      const PersonCamera& camera = cameras[view.camera];
      const ImagePoint& seen = view.seen.pose[i];
      if (weight_of(seen, i) == 0) continue;
      const cv::Affine3d to_world = inverse_of(camera.from_world.motion());
      const cv::Vec3d ray = camera.lens.ray({seen.at.x, seen.at.y});
      const double distance =
          camera.lens.fy / view.stature_px / (camera.lens.fisheye ? 1 : std::max(ray[2], 0.3));
      rays.push_back({to_world * (distance * ray), to_world.rotation() * ray, weight_of(seen, i)});
    }
    skeleton.is_located[i] = rays.size() >= 2;
    for (int round = 0; round < (rays.size() > 2 ? 4 : 1) && skeleton.is_located[i]; ++round) {
      cv::Matx33d normal;
      cv::Vec3d right;
      for (const auto& [guess, direction, weight] : rays) {
        const double miss = round > 0 ? cv::norm((skeleton.points[i] - guess).cross(direction)) : 0;
        const cv::Matx33d across = (cv::Matx33d::eye() - 0.995 * direction * direction.t()) *
                                   (weight / (1 + std::pow(miss / (3 * keypoint_noise), 2)));
        normal += across;
        right += across * guess;
      }
      skeleton.points[i] = normal.solve(right, cv::DECOMP_LU);
    }
  }
}

/// Detectors take left for right now and then, most often in someone who is seen from behind.
void PersonAdjustment::choose_sides(Skeleton& skeleton) const {
  const auto misfit = [&](const Skeleton& one) {
    double sum = 0;
    for (const Skeleton::View& view : one.views) {
      for (int i = 0; i < limb_keypoints; ++i) {
        if (!one.is_located[i] || weight_of(view.seen.pose[i], i) == 0) continue;
        sum += std::log1p(
            std::pow(cv::norm(error_px(view, i, one.points[i])) / view.stature_px / keypoint_noise, 2));
      }
    }
    return sum;
  };
  constexpr double min_gain = 6;
  for (std::size_t view = 0; view < skeleton.views.size(); ++view) {
    for (const bool with_rest : {true, false}) {
      const double before = misfit(skeleton);
      if (before < 1.2 * int{limb_keypoints} * static_cast<double>(skeleton.views.size())) return;
      Skeleton other = skeleton;
      MovingPose& seen = other.views[view].seen;
      seen.pose = exchanged(seen.pose, true, with_rest);
      for (int i = 0; i < body_points; ++i) {
        if (i < opposite[i] && (with_rest || is_on_leg(i)))
          std::swap(seen.velocities[i], seen.velocities[opposite[i]]);
      }
      locate(other);
      if (other.is_located == skeleton.is_located && misfit(other) < before - min_gain) skeleton = other;
    }
  }
}

void PersonAdjustment::gather(std::size_t max_moments) {
  std::int64_t first = 0, last = 0;
  for (const PersonCamera& camera : cameras) {
    first = std::min<std::int64_t>(first, std::llround(-camera.lag));
    last = std::max<std::int64_t>(last, std::ssize(camera.samples) + std::llround(-camera.lag));
  }
  std::vector<Skeleton> all;
  for (std::int64_t sample = first; sample < last; ++sample) {
    Skeleton skeleton{static_cast<double>(sample)};
    for (int i = 0; i < std::ssize(cameras); ++i) {
      if (const auto seen = cameras[i].pose_at(skeleton.sample + cameras[i].lag))
        skeleton.views.push_back({i, *seen, cameras[i].lag, std::max(apparent_stature(seen->pose), 1.0F)});
    }
    if (skeleton.views.size() >= 2) all.push_back(std::move(skeleton));
  }
  shared_moments = static_cast<int>(all.size());
  skeletons.clear();
  const std::size_t count = std::min(all.size(), max_moments);
  for (std::size_t i = 0; i < count; ++i) {
    Skeleton& skeleton = skeletons.emplace_back(std::move(all[(2 * i + 1) * all.size() / (2 * count)]));
    locate(skeleton);
    choose_sides(skeleton);
  }
}

/// Returns how many keypoints it has.
int PersonAdjustment::add_skeleton(LeastSquares& problem, Skeleton& skeleton, double tolerance) {
  const auto is_used = [&](int i) {
    return skeleton.is_located[i] && left_out_point != i && left_out_point != opposite[i];
  };
  LeastSquares::Unknowns own;
  for (int i = 0; i < body_points; ++i) {
    if (is_used(i)) own = unknowns_of(own, skeleton.points[i]);
  }
  if (own.empty()) return 0;
  problem.add_block(own);

  int count = 0;
  for (const Skeleton::View& view : skeleton.views) {
    PersonCamera& camera = cameras[view.camera];
    for (int i = 0; i < body_points; ++i) {
      const double weight = weight_of(view.seen.pose[i], i) / (keypoint_noise * view.stature_px);
      if (!is_used(i) || weight == 0) continue;
      cv::Vec3d& point = skeleton.points[i];
      problem.add_term(unknowns_of(camera.from_world.unknowns(), camera.lag, zooms_[view.camera], point), 2,
                       [&, i, weight](std::span<double> errors) {
                         std::ranges::copy((weight * error_px(view, i, point)).val, errors.begin());
                       },
                       {tolerance, 2});
      ++count;
    }
  }
  for (std::size_t link = 0; link < rigid_links.size(); ++link) {
    const auto [from, to, length, spread, wobble] = rigid_links[link];
    for (const auto& [a, b] : {std::pair{from, to}, {opposite[from], opposite[to]}}) {
      if (!is_used(a) || !is_used(b) || (a == to && b == from)) continue;
      problem.add_term(unknowns_of(skeleton.points[a], skeleton.points[b], bone_lengths_[link]), 1,
                       [&, link, ends = std::pair(a, b)](std::span<double> error) {
                         error[0] = (cv::norm(skeleton.points[ends.first] - skeleton.points[ends.second]) -
                                     bone_lengths_[link]) /
                                    rigid_links[link].wobble;
                       },
                       {tolerance});
    }
  }
  return count;
}

double PersonAdjustment::adjust(int steps, double tolerance) {
  // A detector makes much the same errors from moment to moment, so many moments must not drown the priors.
  const double prior_scale = 1 / std::sqrt(1 + static_cast<double>(skeletons.size()) / 4);
  LeastSquares problem;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    PersonCamera& camera = cameras[i];
    if (!camera.has_known_lens) {
      problem.add_shared({&zooms_[i]});
      problem.add_prior(zooms_[i], std::log(usual_focal_px(camera.lens.size) / camera.lens.fx),
                        0.4 * prior_scale);
    }
    if (i == 0) continue;
    problem.add_shared(unknowns_of(camera.from_world.unknowns(), camera.lag));
    problem.add_prior(camera.lag, camera.lag, 0.5);
  }
  LeastSquares::Unknowns lengths;
  for (std::size_t link = 0; link < rigid_links.size(); ++link) {
    problem.add_shared({lengths.emplace_back(&bone_lengths_[link])});
    problem.add_prior(bone_lengths_[link], rigid_links[link].length, rigid_links[link].spread * prior_scale);
  }
  problem.add_term(lengths, 1, [&](std::span<double> error) {
    error[0] = 0;
    for (int link = 0; link < measuring_links; ++link)
      error[0] += (bone_lengths_[link] - rigid_links[link].length) / 1e-5;
  });

  int count = 0;
  for (Skeleton& skeleton : skeletons) count += add_skeleton(problem, skeleton, tolerance);
  const double cost = problem.solve(steps, 1e-4);
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const double factor = std::exp(std::exchange(zooms_[i], 0));
    cameras[i].lens.fx *= factor;
    cameras[i].lens.fy *= factor;
  }
  return count > 0 ? cost / count : INFINITY;
}

std::vector<double> PersonAdjustment::misses() const {
  std::vector<std::vector<float>> all(cameras.size());
  for (const Skeleton& skeleton : skeletons) {
    for (const Skeleton::View& view : skeleton.views) {
      for (int i = 0; i < limb_keypoints; ++i) {
        if (skeleton.is_located[i] && weight_of(view.seen.pose[i], i) > 0)
          all[view.camera].push_back(
              static_cast<float>(cv::norm(error_px(view, i, skeleton.points[i])) / view.stature_px));
      }
    }
  }
  std::vector<double> medians;
  for (const std::vector<float>& own : all) medians.push_back(own.empty() ? INFINITY : median(own));
  return medians;
}

}  // namespace marey::calibration
