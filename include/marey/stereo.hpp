// Disparity from a rectified pair.
#pragma once

#include "marey/graph.hpp"
#include "marey/images.hpp"

namespace marey {

enum class CostKind { census, sad, ncc };
enum class Aggregation { four_paths, eight_paths, window };

struct StereoOptions {
  int min_disparity = 0;
  int max_disparity = 127;
  CostKind cost = CostKind::census;
  Aggregation aggregation = Aggregation::four_paths;
  int window = 0;          ///< Its side; 0 suits the cost and the aggregation.
  int step_penalty = 24;   ///< P1 of semi-global matching.
  int jump_penalty = 110;  ///< P2, which is lowered at edges.
  int memory_mb = 1024;    ///< For the cost volume. A larger image is worked in bands.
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
