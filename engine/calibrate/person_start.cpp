#include "engine/calibrate/person_start.hpp"

#include <fmt/format.h>

#include "engine/calibrate/person_adjustment.hpp"
#include "marey/error.hpp"
#include "marey/parallel.hpp"

namespace marey::calibration {
namespace {

using keypoints::limb_keypoints;

/// The fewest moments that two views must share.
constexpr int min_shared_moments = 12;

/// The mean cost of a keypoint at which a pair of views is no evidence for its lag and pose.
constexpr double max_pair_cost = 1.5;

using Steps = std::array<cv::Vec2d, limb_keypoints>;

/// What one view shows of the person as a whole.
struct AimedView {
  cv::Matx33d from_camera;  ///< To a frame with the person's mean axis as z, and the line of sight along x.
  cv::Vec3d centre;         ///< Their mean place in the camera's frame, in statures.

  /// For each sample, how the joints move against the whole body, in statures. NaN where that is not known.
  std::vector<Steps> steps{};
};

Steps steps_at(const PersonCamera& camera, int sample) {
  Steps steps;
  steps.fill({NAN, NAN});
  const std::array poses{camera.pose_at(sample - 1), camera.pose_at(sample), camera.pose_at(sample + 1)};
  if (!std::ranges::all_of(poses, &std::optional<MovingPose>::has_value)) return steps;
  const auto step_of = [&](int i) {
    const Vec2 sum = poses[0]->velocities[i] + poses[1]->velocities[i] + poses[2]->velocities[i];
    return cv::Vec2d(sum.x, sum.y) / keypoints::apparent_stature(poses[1]->pose);
  };
  cv::Vec2d whole;
  for (const int i : keypoints::trunk_keypoints) whole += step_of(i) / 4;
  for (int i = 0; i < limb_keypoints; ++i) {
    if (poses[1]->pose[i].confidence >= keypoints::min_confidence) steps[i] = step_of(i) - whole;
  }
  return steps;
}

AimedView aimed_view(const PersonCamera& camera) {
  AimedView view{};
  cv::Vec3d up;
  double count = 0;
  for (const auto& pose : camera.samples) {
    view.steps.push_back(steps_at(camera, static_cast<int>(view.steps.size())));
    const auto is_seen_there = [&](int i) { return (*pose)[i].confidence >= keypoints::min_confidence; };
    if (!pose || !std::ranges::all_of(keypoints::trunk_keypoints, is_seen_there)) continue;
    const auto both = [&](int i) {
      const Vec2 middle = 0.5F * ((*pose)[i].at + (*pose)[keypoints::opposite[i]].at);
      return camera.lens.ray({middle.x, middle.y});
    };
    view.centre += both(keypoints::left_hip) * camera.lens.fy / keypoints::apparent_stature(*pose);
    up += both(keypoints::left_shoulder) - both(keypoints::left_hip);
    ++count;
  }
  if (count < min_shared_moments) throw Error(fmt::format("'{}' hardly shows anyone", camera.name));
  view.centre /= count;
  view.from_camera = frame_along(cv::normalize(up), view.centre);
  return view;
}

/// Whatever two cameras' poses, a joint's motion along one direction is the same in both images. So at the
/// right lag, the views' steps have a canonical correlation near 1. This is the information in that.
double lag_evidence(const AimedView& a, const AimedView& b, int lag, bool exchanges_sides) {
  constexpr double usual_step = 0.08, noise = 0.004;
  cv::Matx44d scatter;
  int moments = 0;
  for (int k = std::max(0, -lag); k < std::ssize(a.steps) && k + lag < std::ssize(b.steps); ++k) {
    bool is_shared = false;
    for (int i = 0; i < limb_keypoints; ++i) {
      const cv::Vec2d first = a.steps[k][i],
                      second = b.steps[k + lag][exchanges_sides ? keypoints::opposite[i] : i];
      const cv::Vec4d both(first[0], first[1], second[0], second[1]);
      if (std::isnan(both.dot(both))) continue;
      scatter += both * both.t() * (1 / (1 + both.dot(both) / (usual_step * usual_step))) +
                 cv::Matx44d::eye() * (noise * noise);
      is_shared = true;
    }
    moments += is_shared ? 1 : 0;
  }
  if (moments < min_shared_moments) return 0;
  const cv::Matx22d across = scatter.get_minor<2, 2>(0, 2);
  const cv::Matx22d product =
      scatter.get_minor<2, 2>(0, 0).inv() * across * scatter.get_minor<2, 2>(2, 2).inv() * across.t();
  const double half_trace = cv::trace(product) / 2;
  const double correlation2 =
      half_trace + std::sqrt(std::max(half_trace * half_trace - cv::determinant(product), 0.0));
  return -std::log1p(-correlation2) * moments;
}

/// The peaks of the evidence, the highest first.
std::vector<std::pair<double, int>> likely_lags(const AimedView& a, const AimedView& b, int max_lag) {
  constexpr std::size_t max_peaks = 4;
  std::vector<double> evidence;
  for (int lag = -max_lag; lag <= max_lag; ++lag)
    evidence.push_back(std::max(lag_evidence(a, b, lag, false), 0.5 * lag_evidence(a, b, lag, true)));
  const double least = 0.3 * std::ranges::max(evidence);
  std::vector<std::pair<double, int>> peaks;
  for (int i = 0; i < std::ssize(evidence); ++i) {
    const auto near =
        std::span(evidence).first(std::min<std::size_t>(i + 3, evidence.size())).subspan(std::max(i - 2, 0));
    if (evidence[i] > least && evidence[i] == std::ranges::max(near))
      peaks.emplace_back(evidence[i], i - max_lag);
  }
  std::ranges::sort(peaks, std::greater());
  peaks.resize(std::min(peaks.size(), max_peaks));
  return peaks;
}

struct PairFit {
  double evidence = 0;
  bool is_ambiguous = false;
  PersonCamera second{};  ///< Relative to the first.
};

/// Both views show the same upright person, so what is mainly open is the angle between them around that
/// axis. A few moments are adjusted from several angles, since mirror images fit nearly as well.
PairFit fit_pair(PersonCamera first, const AimedView& a, const PersonCamera& second, const AimedView& b,
                 std::span<const std::pair<double, int>> lags) {
  constexpr int headings = 6;
  first.from_world = {};
  first.lag = 0;
  std::vector<PairFit> fits(lags.size() * headings);
  parallel_for(static_cast<int>(fits.size()), 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const cv::Matx33d turn =
          cv::Affine3d(cv::Vec3d(0, 0, 2 * CV_PI * (i % headings + 0.5) / headings)).rotation();
      const cv::Matx33d rotation = b.from_camera.t() * turn * a.from_camera;
      PersonAdjustment pair({first, second});
      pair.cameras[1].from_world = Pose(cv::Affine3d(rotation, b.centre - rotation * a.centre));
      const int lag = lags[i / headings].second;
      pair.cameras[1].lag = lag;
      for (PersonCamera& camera : pair.cameras) camera.has_known_lens = true;
      double cost = INFINITY;
      for (const auto& [steps, tolerance] : {std::pair{8, 20.0}, {8, 4.0}, {6, 2.0}}) {
        pair.gather(16);
        cost = pair.adjust(steps, tolerance);
      }
      fits[i] = {(max_pair_cost - cost) * std::sqrt(pair.shared_moments), false, pair.cameras[1]};
    }
  });
  std::erase_if(fits, [](const PairFit& fit) { return !(fit.evidence > 0); });
  if (fits.empty()) return {};
  PairFit best = std::ranges::max(fits, {}, &PairFit::evidence);

  // In a steady walk, a camera that lags by a stride looks like one that stands a stride further on. Cameras
  // that seem to have started together most likely have.
  best.is_ambiguous =
      std::abs(best.second.lag) > 3 && std::ranges::any_of(fits, [&](const PairFit& rival) {
        return rival.evidence > 0.85 * best.evidence && std::abs(rival.second.lag - best.second.lag) > 3 &&
               cv::norm(rival.second.from_world.position() - best.second.from_world.position()) > 0.3;
      });
  return best;
}

}  // namespace

void place_roughly(std::vector<PersonCamera>& cameras, int max_lag) {
  std::vector<AimedView> views;
  std::ranges::transform(cameras, std::back_inserter(views), aimed_view);

  // The pair whose lag is clearest ties the next camera to one that is placed.
  struct Candidate {
    int placed, other;
    std::vector<std::pair<double, int>> lags;
  };
  std::vector<Candidate> candidates;
  std::vector<bool> is_placed(cameras.size()), repeats(cameras.size());
  const auto mark_placed = [&](int index) {
    is_placed[index] = true;
    std::erase_if(candidates, [&](const Candidate& one) { return one.other == index; });
    for (int other = 0; other < std::ssize(cameras); ++other) {
      if (is_placed[other]) continue;
      if (auto lags = likely_lags(views[index], views[other], max_lag); !lags.empty())
        candidates.push_back({index, other, std::move(lags)});
    }
  };
  for (mark_placed(0); !candidates.empty();) {
    const auto best =
        std::ranges::max_element(candidates, {}, [](const Candidate& one) { return one.lags.front(); });
    const auto [placed, other, lags] = *best;
    candidates.erase(best);
    const PairFit fit = fit_pair(cameras[placed], views[placed], cameras[other], views[other], lags);
    if (fit.is_ambiguous) repeats[other] = true;
    if (fit.evidence == 0 || fit.is_ambiguous) continue;
    cameras[other].from_world = Pose(fit.second.from_world.motion() * cameras[placed].from_world.motion());
    cameras[other].lag = fit.second.lag + cameras[placed].lag;
    mark_placed(other);
  }
  const auto lone = std::ranges::find(is_placed, false);
  if (lone == is_placed.end()) return;
  if (repeats[lone - is_placed.begin()]) {
    throw Error(fmt::format(
        "the motion repeats, so that '{}' fits at several lags and places alike; record the person turning, "
        "stopping or raising an arm too",
        cameras[lone - is_placed.begin()].name));
  }
  throw Error(
      fmt::format("'{}' shows no motion that '{}' or another camera shows too; they must stand still, start "
                  "within 10 s of "
                  "each other, and see all of one person at the same time",
                  cameras[lone - is_placed.begin()].name, cameras.front().name));
}

}  // namespace marey::calibration
