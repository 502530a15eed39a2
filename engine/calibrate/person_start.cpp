#include "engine/calibrate/person_start.hpp"

#include <fmt/core.h>

#include <map>

#include "engine/calibrate/person_adjustment.hpp"
#include "engine/geometry/median.hpp"
#include "marey/error.hpp"
#include "marey/parallel.hpp"

namespace marey::calibration {
namespace {

using keypoints::limb_keypoints;

/// The fewest moments that two views must share.
constexpr int min_shared_moments = 12;

/// The mean cost of a keypoint at which a pair of views is no evidence for its lag and pose.
constexpr double max_pair_cost = 1.2;

/// A view's person in the frame of a camera that is aimed at their mean place, with their mean axis as z and
/// the line of sight along x.
struct AimedView {
  cv::Matx33d from_camera;
  cv::Vec3d centre;                                           ///< In the camera's frame, in statures.
  std::vector<std::array<cv::Vec3d, limb_keypoints>> rays{};  ///< Of each sample; 0 where there is none.
  std::vector<double> statures{};                             ///< In radians.
};

AimedView aimed_view(const PersonCamera& camera) {
  AimedView view{};
  cv::Vec3d up;
  double count = 0;
  for (const auto& pose : camera.samples) {
    auto& rays = view.rays.emplace_back();
    const double stature =
        view.statures.emplace_back(pose ? keypoints::apparent_stature(*pose) / camera.lens.fy : 0);
    for (int i = 0; pose && i < limb_keypoints; ++i) {
      if ((*pose)[i].confidence >= keypoints::min_confidence)
        rays[i] = camera.lens.ray({(*pose)[i].at.x, (*pose)[i].at.y});
    }
    if (std::ranges::any_of(keypoints::trunk_keypoints, [&](int i) { return rays[i] == cv::Vec3d(); }))
      continue;
    const cv::Vec3d hips = rays[keypoints::left_hip] + rays[keypoints::right_hip];
    view.centre += cv::normalize(hips) / stature;
    up += rays[keypoints::left_shoulder] + rays[keypoints::right_shoulder] - hips;
    ++count;
  }
  if (count < min_shared_moments) throw Error(fmt::format("'{}' hardly shows anyone", camera.name));
  view.centre /= count;
  view.from_camera = frame_along(cv::normalize(up), view.centre);
  return view;
}

/// How well the views fit any one epipolar geometry at a lag: the sum over their shared moments of an
/// agreement from 0 to 1, less what unrelated motions reach.
double lag_evidence(const AimedView& a, const AimedView& b, int lag) {
  constexpr int max_moments = 100;
  constexpr double spread = 0.012, chance_agreement = 0.5;
  std::vector<int> moments;
  for (int k = std::max(0, -lag); k < std::ssize(a.rays) && k + lag < std::ssize(b.rays); ++k) {
    if (a.statures[k] > 0 && b.statures[k + lag] > 0) moments.push_back(k);
  }
  if (std::ssize(moments) < min_shared_moments) return -INFINITY;

  // The rays are spread out to about unit size, as the eight-point algorithm needs.
  struct Match {
    cv::Vec3d first, second;
    double weight = 1;
  };
  std::vector<Match> matches;
  const auto conditioned = [](const AimedView& view, const cv::Vec3d& ray) {
    const cv::Vec3d aimed = view.from_camera * ray;
    return cv::Vec3d(aimed[1], aimed[2], 0) * (cv::norm(view.centre) / std::max(aimed[0], 0.1)) +
           cv::Vec3d(0, 0, 1);
  };
  for (std::size_t n = 0; n < moments.size(); n += 1 + moments.size() / max_moments) {
    for (int i = 0; i < limb_keypoints; ++i) {
      const cv::Vec3d first = a.rays[moments[n]][i], second = b.rays[moments[n] + lag][i];
      if (first != cv::Vec3d() && second != cv::Vec3d())
        matches.push_back({conditioned(a, first), conditioned(b, second)});
    }
  }
  double agreement = 0;
  for (const double tolerance : {4, 2, 1, 1}) {
    cv::Matx<double, 9, 9> scatter, vectors;
    for (const auto& [first, second, weight] : matches) {
      const cv::Matx<double, 9, 1> row((second * first.t()).val);
      scatter += row * (weight * row.t());
    }
    cv::Vec<double, 9> values;
    cv::eigen(scatter, values, vectors);
    const cv::Matx33d fundamental(vectors.row(8).val);
    agreement = 0;
    for (auto& [first, second, weight] : matches) {
      const cv::Vec3d line = fundamental * first, other = fundamental.t() * second;
      const double slope2 =
          line[0] * line[0] + line[1] * line[1] + other[0] * other[0] + other[1] * other[1] + 1e-12;
      const double closeness = 1 / (1 + std::pow(second.dot(line) / (tolerance * spread), 2) / slope2);
      weight = closeness / (slope2 + 0.01);
      agreement += closeness / static_cast<double>(matches.size());
    }
  }
  return (agreement - chance_agreement) * std::sqrt(static_cast<double>(moments.size()));
}

/// The peaks of the evidence, the highest first.
std::vector<std::pair<double, int>> likely_lags(const AimedView& a, const AimedView& b, int max_lag) {
  std::vector<double> evidence(2 * max_lag + 1);
  parallel_for(static_cast<int>(evidence.size()), 8, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) evidence[i] = lag_evidence(a, b, i - max_lag);
  });
  std::vector<std::pair<double, int>> peaks;
  for (int i = 0; i < std::ssize(evidence); ++i) {
    const auto near =
        std::span(evidence).first(std::min<std::size_t>(i + 3, evidence.size())).subspan(std::max(i - 2, 0));
    if (evidence[i] > 0 && evidence[i] == std::ranges::max(near))
      peaks.emplace_back(evidence[i], i - max_lag);
  }
  std::ranges::sort(peaks, std::greater());
  peaks.resize(std::min<std::size_t>(peaks.size(), 3));
  return peaks;
}

struct PairFit {
  double evidence = 0;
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
      pair.cameras[1].lag = lags[i / headings].second;
      for (PersonCamera& camera : pair.cameras) camera.has_known_lens = true;
      double cost = INFINITY;
      for (const auto& [steps, tolerance] : {std::pair{8, 20.0}, {8, 4.0}, {6, 2.0}}) {
        pair.gather(16);
        cost = pair.adjust(steps, tolerance);
      }
      fits[i] = {(max_pair_cost - cost) * std::sqrt(pair.shared_moments), pair.cameras[1]};
      if (getenv("DBG"))
        fmt::print("{} {} lag {} ev {:.2f} h {} cost {:.3f} -> lag {:.2f} n {} ev {:.2f} d {:.2f}\n",
                   first.name, second.name, lags[i / headings].second, lags[i / headings].first, i % headings,
                   cost, pair.cameras[1].lag, pair.shared_moments, fits[i].evidence,
                   cv::norm(pair.cameras[1].from_world.translation));  // TMP
    }
  });
  fits.emplace_back();
  return std::ranges::max(fits, {},
                          [](const PairFit& fit) { return std::isnan(fit.evidence) ? -1 : fit.evidence; });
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
  std::vector<bool> is_placed(cameras.size());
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
    if (!(fit.evidence > 0)) continue;
    cameras[other].from_world = Pose(fit.second.from_world.motion() * cameras[placed].from_world.motion());
    cameras[other].lag = fit.second.lag + cameras[placed].lag;
    mark_placed(other);
  }
  const auto lone = std::ranges::find(is_placed, false);
  if (lone == is_placed.end()) return;
  throw Error(
      fmt::format("'{}' shows no motion that '{}' or another camera shows too; they must stand still, start "
                  "within 10 s of "
                  "each other, and see all of one person at the same time",
                  cameras[lone - is_placed.begin()].name, cameras.front().name));
}

}  // namespace marey::calibration
