// The map between two images. With eight unknowns, its least-squares tasks are serial by nature.
#include "marey/registration.hpp"

#include <numeric>
#include <opencv2/core.hpp>
#include <set>

#include "cl_kernels/math/image_map.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/image_map.hpp"
#include "marey/parallel.hpp"

namespace marey {
namespace {

using Map = cv::Matx33d;

/// In the fit's coordinates.
struct Correspondence {
  cv::Vec2d from, to;
  cv::Matx22d information;
};

Map as_doubles(const Homography& map) { return cv::Matx33f(map.h); }

Homography as_floats(const Map& map) {
  Homography result{};
  std::ranges::copy(cv::Matx33f(map).val, result.h);
  return result;
}

Map fit_from_pixels(const CameraFit& fit) {
  const double scale = fit.per_pixel;
  return {scale, 0, -scale * fit.centre_x, 0, scale, -scale * fit.centre_y, 0, 0, 1};
}

Map in_pixels(const Map& map, const CameraFit& fit) {
  return fit_from_pixels(fit).inv() * map * fit_from_pixels(fit);
}

float tolerance_in_pixels(const CameraFit& fit) { return std::sqrt(fit.tolerance2) / fit.per_pixel; }

/// A step of Gauss-Newton under Tukey's weights. Too few pairs leave the map as it is.
Map gauss_newton_step(Map map, const std::vector<Correspondence>& pairs, double tolerance,
                      bool is_projective) {
  auto normal = cv::Matx<double, 8, 8>::eye() * 1e-9;
  cv::Vec<double, 8> right;
  int used = 0;
  for (const auto& [from, to, information] : pairs) {
    const cv::Vec3d seen = map * cv::Vec3d(from[0], from[1], 1);
    const double w = 1 / seen[2], u = seen[0] * w, v = seen[1] * w, x = from[0] * w, y = from[1] * w;
    const cv::Vec2d error = to - cv::Vec2d(u, v);
    const double closeness =
        1 - 2 * error.dot(information * error) / (cv::trace(information) * tolerance * tolerance);
    if (!(closeness > 0)) continue;
    const double perspective = is_projective ? -1 : 0;
    const cv::Matx<double, 2, 8> jacobian{x, y, w, 0, 0, 0, perspective * u * x, perspective * u * y,
                                          0, 0, 0, x, y, w, perspective * v * x, perspective * v * y};
    const auto weighted = jacobian.t() * (information * (closeness * closeness));
    normal += weighted * jacobian;
    right += weighted * error;
    ++used;
  }
  if (used < 6) return map;
  const auto step = normal.solve(right, cv::DECOMP_CHOLESKY);
  for (int i = 0; i < 8; ++i) map.val[i] += step[i];
  return map;
}

MapSupport support_for(const Homography& map, FeatureMatches::ConstView matches, Keypoints::ConstView from,
                       Keypoints::ConstView to, float tolerance_px) {
  const auto [a, b, c, d, e, f, g, h, i] = map.h;
  MapSupport support{};
  std::set<std::pair<long, long>> places;
  for (const Match& match : matches) {
    if (!fits_map(map, match, from, to, tolerance_px)) continue;
    ++support.inliers;
    // A gradient is carried back by the transpose of the map's derivative.
    const Keypoint &start = from[match.from], &end = to[match.to];
    const cv::Matx22f jacobian(a - g * end.x, b - h * end.x, d - g * end.y, e - h * end.y);
    const cv::Vec2f back = jacobian.t() * cv::Vec2f(std::cos(end.angle), std::sin(end.angle));
    if (cv::determinant(jacobian) > 0 &&
        back.dot({std::cos(start.angle), std::sin(start.angle)}) > 0.85 * cv::norm(back))
      places.emplace(std::lround(end.x / tolerance_px), std::lround(end.y / tolerance_px));
  }
  support.evidence = static_cast<int>(places.size());
  return support;
}

/// Fits the hypotheses with the most votes to all matches, and keeps the best. Maps are in pixels, and have
/// a positive third coordinate at their inliers.
struct FitMap {
  static constexpr auto name = "fit_map";

  CameraFit fit;

  [[nodiscard]] static Plan<Record<Homography>, Record<MapSupport>> plan(int /*votes*/, Capacity /*matches*/,
                                                                         Capacity /*from*/, Capacity /*to*/) {
    return {1, {}};
  }

  void on_host(HostContext& /*host*/, std::span<const int> votes, FeatureMatches::ConstView matches,
               Keypoints::ConstView from, Keypoints::ConstView to, Homography& map,
               MapSupport& support) const {
    const math::Pairing pairing{matches.begin(), from.begin(), to.begin(), matches.size()};
    std::vector<Correspondence> pairs;
    for (int i = 0; i < matches.size(); ++i) {
      if (matches[i].is_mutual == 0) continue;
      const auto [x, y, u, v] = math::matched_pair(pairing, i, fit);
      const double blur = to[matches[i].to].scale / 3;  // Larger features have less certain positions.
      pairs.push_back({{x, y}, {u, v}, cv::Matx22d::eye() * (1 / (1 + blur * blur))});
    }

    constexpr int finalists = 8;
    std::vector<int> order(votes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::partial_sort(order, order.begin() + finalists, {},
                              [&](int index) { return std::pair(-votes[index], index); });
    struct Fitted {
      Homography map;
      MapSupport support;
      double closeness;
    };
    std::array<Fitted, finalists> fitted{};
    parallel_for(finalists, 1, [&](int begin, int end) {
      for (int k = begin; k < end; ++k) {
        Map candidate = as_doubles(math::map_hypothesis(pairing, fit, order[k]));
        if (fit.projective == 0) candidate(2, 0) = candidate(2, 1) = 0;
        for (const double slack :
             {k % 2 == 0 ? 2.0 : 1.0, k % 2 == 0 ? 2.0 : 0.7, 1.0, 1.0, 0.7, 0.7, 0.7, 0.7})
          candidate =
              gauss_newton_step(candidate, pairs, slack * std::sqrt(fit.tolerance2), fit.projective != 0);
        // A map that does not mirror has its determinant's sign as its depth's.
        const double sign = cv::determinant(candidate) < 0 ? -1 : 1;
        const Homography found = as_floats(in_pixels(candidate, fit) * sign);
        fitted[k] = {found, support_for(found, matches, from, to, tolerance_in_pixels(fit)), 0};
        for (const Correspondence& pair : pairs) {
          const cv::Vec3d seen = candidate * cv::Vec3d(pair.from[0], pair.from[1], 1);
          const cv::Vec2d error = pair.to - cv::Vec2d(seen[0], seen[1]) / seen[2];
          if (error.dot(error) < fit.tolerance2)
            fitted[k].closeness += std::exp(-6 * error.dot(error) / fit.tolerance2);
        }
      }
    });
    // A map that straddles two planes may have more inliers than one that fits either well.
    const Fitted best = std::ranges::max(fitted, {}, [](const Fitted& one) {
      return one.closeness * one.support.evidence / std::max(one.support.inliers, 1);
    });
    map = best.map;
    support = best.support;
  }
};

/// Moves a map by the tiles' shifts, leaving out those that disagree with the rest.
struct CorrectMap {
  static constexpr auto name = "correct_map";

  CameraFit fit;

  [[nodiscard]] static Plan<Record<Homography>> plan(NoShape /*map*/, Size /*shifts*/) { return {1, {}}; }

  void on_host(HostContext& /*host*/, const Homography& map, ImageView<const TileShift> shifts,
               Homography& corrected) const {
    std::vector<Correspondence> pairs;
    for (int row = 0; row < shifts.size.height; ++row) {
      for (int column = 0; column < shifts.size.width; ++column) {
        const auto [dx, dy, xx, xy, yy] = shifts(column, row);
        const cv::Vec2d centre(int{math::shift_tile} * (column + 0.5) + 0.5 - fit.centre_x,
                               int{math::shift_tile} * (row + 0.5) + 0.5 - fit.centre_y);
        if (xx > 0)
          pairs.push_back(
              {(centre + cv::Vec2d(dx, dy)) * fit.per_pixel, centre * fit.per_pixel, {xx, xy, xy, yy}});
      }
    }
    Map correction = Map::eye();
    for (const double tolerance_px : {3.0, 1.5})
      correction = gauss_newton_step(correction, pairs, tolerance_px * fit.per_pixel, fit.projective != 0);
    corrected = as_floats(as_doubles(map) * in_pixels(correction, fit));
  }
};

/// The refined map, unless it has lost the matches' support: in a scene with depth, most pixels may lie on
/// another plane.
struct ChooseMap {
  static constexpr auto name = "choose_map";

  CameraFit fit;

  [[nodiscard]] static Plan<Record<Homography>, Record<MapSupport>> plan(NoShape /*matched*/,
                                                                         NoShape /*refined*/,
                                                                         Capacity /*matches*/,
                                                                         Capacity /*from*/, Capacity /*to*/) {
    return {1, {}};
  }

  void on_host(HostContext& /*host*/, const Homography& matched, const Homography& refined,
               FeatureMatches::ConstView matches, Keypoints::ConstView from, Keypoints::ConstView to,
               Homography& map, MapSupport& support) const {
    const MapSupport before = support_for(matched, matches, from, to, tolerance_in_pixels(fit));
    const MapSupport after = support_for(refined, matches, from, to, tolerance_in_pixels(fit));
    const bool is_kept = after.inliers >= 0.8 * before.inliers;
    map = is_kept ? refined : matched;
    support = {is_kept ? after.inliers : before.inliers, before.evidence};
  }
};

FeatureValues add_features_to_match(Graph& graph, const Value<GreyImage>& image, SiftOptions options) {
  // Fine noise, which has the most features, has one in 19 pixels.
  constexpr int pixels_a_feature = 16;
  if (options.most == 0) {
    options.most = static_cast<int>(std::clamp<std::int64_t>(image.shape.area() / pixels_a_feature,
                                                             SiftOptions().most, max_matched_features));
  }
  return add_features(graph, image, options);
}

}  // namespace

RegistrationValues add_registration(Graph& graph, const Value<GreyImage>& from, const Value<GreyImage>& to,
                                    const RegistrationOptions& options) {
  require_range("registration", "tolerance_px", options.tolerance_px, 0.5, 50);
  require_range("registration", "refinements", options.refinements, 0, 30);
  const FeatureValues a = add_features_to_match(graph, from, options.sift);
  const FeatureValues b = add_features_to_match(graph, to, options.sift);
  const auto matches = graph.add(MatchDescriptors{options.ratio}, a.descriptors, b.descriptors);

  const auto width = static_cast<float>(from.shape.width), height = static_cast<float>(from.shape.height);
  const float per_pixel = 2 / std::max(width, height);
  const CameraFit fit{.centre_x = width / 2,
                      .centre_y = height / 2,
                      .per_pixel = per_pixel,
                      .tolerance2 = options.tolerance_px * options.tolerance_px * per_pixel * per_pixel,
                      .projective = options.model == MapModel::homography ? 1 : 0,
                      .seed = options.seed};
  const auto votes = graph.add(ops::VoteOnMaps{fit}, matches, a.keypoints, b.keypoints);
  const auto [matched, support] = graph.add(FitMap{fit}, votes, matches, a.keypoints, b.keypoints);
  if (options.refinements == 0) return {a, b, matches, matched, support};

  const auto refined = graph.repeat("refine", options.refinements, matched, [&](int /*iteration*/, auto map) {
    return graph.add(CorrectMap{fit}, map, graph.add(ops::MeasureShifts{}, from, to, map));
  });
  const auto [map, its_support] =
      graph.add(ChooseMap{fit}, matched, refined, matches, a.keypoints, b.keypoints);
  return {a, b, matches, map, its_support};
}

bool fits_map(const Homography& map, const Match& match, Keypoints::ConstView from, Keypoints::ConstView to,
              float tolerance_px) {
  const Keypoint &start = from[match.from], &end = to[match.to];
  const math::Transfer seen =
      math::transfer(map, start.x, start.y, end.x, end.y, {.tolerance2 = tolerance_px * tolerance_px});
  return match.is_mutual != 0 && seen.per_depth > 0 && seen.support > 0;
}

}  // namespace marey
