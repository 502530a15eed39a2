// The homography or affine map between two images.
#pragma once

#include "marey/features.hpp"

namespace marey {

enum class MapModel { homography, affine };

struct RegistrationOptions {
  SiftOptions sift{.most = 0, .descriptor = DescriptorKind::root};  ///< A `most` of 0 keeps all features.
  float ratio = 0.8F;                                               ///< Of Lowe's ratio test.
  MapModel model = MapModel::homography;
  float tolerance_px = 3;  ///< The inlier distance.
  int refinements = 6;     ///< On intensities.
  std::uint32_t seed = 0;
};

struct RegistrationValues {
  FeatureValues from, to;
  Value<FeatureMatches> matches;
  Value<Record<Homography>> map;  ///< From the first image to the second.
  Value<Record<MapSupport>> support;
};

/// A map with less `evidence` than this is chance: any four matches fit a homography.
inline constexpr int min_map_evidence = 9;

/// Matches SIFT features, fits a map by RANSAC, and refines it on the intensities.
RegistrationValues add_registration(Graph& graph, const Value<GreyImage>& from, const Value<GreyImage>& to,
                                    const RegistrationOptions& options = {});

/// Whether a match is one of a map's inliers.
bool fits_map(const Homography& map, const Match& match, Keypoints::ConstView from, Keypoints::ConstView to,
              float tolerance_px);

}  // namespace marey
