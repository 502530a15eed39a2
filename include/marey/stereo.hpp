// Disparity from a rectified pair.
#pragma once

#include "marey/graph.hpp"
#include "marey/images.hpp"

namespace marey {

enum class CostKind { census, sad, ncc };
enum class Aggregation { four_paths, eight_paths, window };

enum class StereoPreset {
  fast,  ///< Semi-global matching and a median. It needs equal exposure.
  best,  ///< Also for plain and slanted surfaces, and unequal exposure.
};

struct StereoOptions {
  static constexpr int preset_penalty = -1;

  int min_disparity = 0;
  int max_disparity = 127;
  CostKind cost = CostKind::census;
  Aggregation aggregation = Aggregation::four_paths;
  int window = 0;                     ///< Its side; 0 suits the cost and the aggregation.
  int step_penalty = preset_penalty;  ///< P1 of semi-global matching.
  int jump_penalty = preset_penalty;  ///< P2, which is lowered at edges.
  int memory_mb = 1024;               ///< For the cost volume. A larger image is worked in bands.
  StereoPreset preset = StereoPreset::best;
};

struct StereoValues {
  Value<Image<float>> unsmoothed;  ///< Before the median.
  Value<Image<float>> disparity;
  Value<GreyImage> confidence;  ///< 0 where the left-right check fails.
};

/// Sub-pixel disparity for each pixel of the left image, which the right one shows at x less that disparity.
StereoValues add_stereo(Graph& graph, const Value<GreyImage>& left, const Value<GreyImage>& right,
                        const StereoOptions& options = {});

}  // namespace marey
