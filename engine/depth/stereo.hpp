// Disparity from a rectified pair, as a graph.
#pragma once

#include "engine/ops/stereo.hpp"
#include "marey/graph.hpp"

namespace marey {

enum class CostKind { census, sad, ncc };
enum class Aggregation { four_paths, eight_paths, window };

struct StereoOptions {
  int min_disparity = 0;
  int max_disparity = 127;
  CostKind cost = CostKind::census;
  Aggregation aggregation = Aggregation::four_paths;
  int window = 0;  ///< Its side; 0 suits the cost and the aggregation.
  int step_penalty = 24;
  int jump_penalty = 110;
  int memory_mb = VolumeSearch{}.memory_mb;
};

struct StereoValues {
  Value<Image<float>> unsmoothed, disparity;
  Value<GreyImage> confidence;
};

int path_count(Aggregation aggregation);

StereoValues add_stereo(Graph& graph, const Value<GreyImage>& left, const Value<GreyImage>& right,
                        const StereoOptions& options);

/// Of a sample of textured windows, the share that the right image shows at their disparity. Smoothing finds
/// a tidy disparity between any two images, so it takes this to tell whether they are a pair.
double confirmed_share(GreyImage::ConstView left, GreyImage::ConstView right,
                       ImageView<const float> disparity);

}  // namespace marey
