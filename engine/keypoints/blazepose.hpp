// Google's BlazePose: a detector that finds people, and a landmark network that looks at one in a crop.
#pragma once

#include "engine/ops/network.hpp"
#include "marey/graph.hpp"

namespace marey::keypoints {

/// Rows of the detector's outputs: a box and four points for each anchor, and then a score for each.
inline constexpr int detector_anchors = 2254;
inline constexpr int floats_per_anchor = 12;

/// The landmark network, with and without the layers that make its mask.
struct Landmarker {
  std::shared_ptr<const network::Network> plain, with_mask;
};

struct BlazePose {
  BlazePose(std::shared_ptr<const network::Network> its_detector, Landmarker its_landmarker)
      : detector(std::move(its_detector)), landmarker(std::move(its_landmarker)) {}

  std::shared_ptr<const network::Network> detector;
  Landmarker landmarker;
};

/// These throw unless the model has that network's inputs and outputs.
std::shared_ptr<const network::Network> fuse_detector(const network::Model& model);
Landmarker fuse_landmarker(const network::Model& model);

LandmarkLayout layout_of(const network::Network& landmarker);

/// Adds a network's weights and its task, named `name/network`. Returns its outputs for each crop.
Value<Array<float>> add_network(Graph& graph, const std::shared_ptr<const network::Network>& network,
                                const Value<ops::Crops>& crops, const Value<Array<float>>& pixels);

}  // namespace marey::keypoints
