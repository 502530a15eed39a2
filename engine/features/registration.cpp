#include "marey/registration.hpp"

#include "cl_kernels/math/image_map.h"
#include "engine/features/map_fit.hpp"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"

namespace marey {
namespace {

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
  const auto [matched, support] = graph.add(features::FitMap{fit}, votes, matches, a.keypoints, b.keypoints);
  if (options.refinements == 0) return {a, b, matches, matched, support};

  const auto refined = graph.repeat("refine", options.refinements, matched, [&](int /*iteration*/, auto map) {
    return graph.add(features::CorrectMap{fit}, map, graph.add(ops::MeasureShifts{}, from, to, map));
  });
  const auto [map, its_support] =
      graph.add(features::ChooseMap{fit}, matched, refined, matches, a.keypoints, b.keypoints);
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
