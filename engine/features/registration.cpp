#include "engine/features/registration.hpp"

#include "engine/limits.hpp"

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
                                    const RegistrationOptions& options, std::uint32_t seed) {
  const FeatureValues a = add_features_to_match(graph, from, options.sift);
  const FeatureValues b = add_features_to_match(graph, to, options.sift);
  const auto matches = graph.add(MatchDescriptors{options.ratio}, a.descriptors, b.descriptors);

  const auto width = static_cast<float>(from.shape.width), height = static_cast<float>(from.shape.height);
  CameraFit fit{};
  fit.centre_x = width / 2, fit.centre_y = height / 2;
  fit.per_pixel = 2 / std::max(width, height);
  fit.tolerance2 = options.tolerance_px * options.tolerance_px * fit.per_pixel * fit.per_pixel;
  fit.projective = options.model == MapModel::homography ? 1 : 0;
  fit.seed = seed;
  const auto votes = graph.add(VoteOnMaps{fit}, matches, a.keypoints, b.keypoints);
  const auto [matched, support] = graph.add(FitMap{fit}, votes, matches, a.keypoints, b.keypoints);
  if (options.refinements == 0) return {a, b, matches, matched, support};

  const auto refined = graph.repeat("refine", options.refinements, matched, [&](int /*iteration*/, auto map) {
    return graph.add(CorrectMap{fit}, map, graph.add(MeasureShifts{}, from, to, map));
  });
  const auto [map, its_support] =
      graph.add(ChooseMap{fit}, matched, refined, matches, a.keypoints, b.keypoints);
  return {a, b, matches, map, its_support};
}

}  // namespace marey
