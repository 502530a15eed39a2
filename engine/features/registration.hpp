// The map from one image to another, as a graph.
#pragma once

#include "engine/features/features.hpp"
#include "engine/features/map_fit.hpp"

namespace marey {

enum class MapModel { homography, affine };

struct RegistrationOptions {
  SiftOptions sift{.most = 0, .descriptor = DescriptorKind::root};  ///< A `most` of 0 keeps all features.
  float ratio = 0.8F;
  MapModel model = MapModel::homography;
  float tolerance_px = 3;
  int refinements = 6;  ///< On intensities.
};

struct RegistrationValues {
  FeatureValues from, to;
  Value<FeatureMatches> matches;
  Value<Record<Homography>> map;
  Value<Record<MapSupport>> support;
};

/// Any four matches fit a homography, and chance adds a few more.
inline constexpr int min_map_evidence = 9;

RegistrationValues add_registration(Graph& graph, const Value<GreyImage>& from, const Value<GreyImage>& to,
                                    const RegistrationOptions& options, std::uint32_t seed);

}  // namespace marey
