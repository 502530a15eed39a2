// SIFT as a graph, and its results as a file.
#pragma once

#include "engine/ops/sift.hpp"
#include "marey/graph.hpp"

namespace marey {

enum class FirstOctave { automatic, doubled, original };
enum class DescriptorKind { sift, root };

struct SiftOptions {
  int most = 32768;
  float contrast = 0.04F;  ///< As OpenCV counts it: for the three layers of an octave together.
  float edge_ratio = 10;
  FirstOctave first_octave = FirstOctave::automatic;
  DescriptorKind descriptor = DescriptorKind::sift;
};

struct FeatureValues {
  Value<ScaleSpace> space;
  Value<Keypoints> keypoints;
  Value<Descriptors> descriptors;
};

FeatureValues add_features(Graph& graph, const Value<GreyImage>& image, const SiftOptions& options);

/// COLMAP's text format, in which the centre of the first pixel is at (0.5, 0.5).
std::string features_as_colmap(Keypoints::ConstView keypoints, Descriptors::ConstView descriptors);

}  // namespace marey
