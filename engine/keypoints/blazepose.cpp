#include "engine/keypoints/blazepose.hpp"

#include <fmt/format.h>

namespace marey::keypoints {
namespace {

struct WantedOutput {
  int index, floats;
};

std::shared_ptr<const network::Network> fuse_checked(const network::Model& model, const char* name, int side,
                                                     const std::vector<WantedOutput>& wanted) {
  const Error other(fmt::format("its inputs and outputs are not those of BlazePose's {}", name));
  std::vector<int> indices;
  for (const WantedOutput& output : wanted) {
    if (output.index >= std::ssize(model.outputs)) throw other;
    indices.push_back(output.index);
  }
  auto fused = std::make_shared<const network::Network>(network::fuse_layers(model, indices));
  if (fused->input_size != Size{side, side} ||
      !std::ranges::equal(fused->outputs, wanted, {}, &Range::size, &WantedOutput::floats))
    throw other;
  return fused;
}

}  // namespace

std::shared_ptr<const network::Network> fuse_detector(const network::Model& model) {
  return fuse_checked(model, "detector", detector_side,
                      {{0, detector_anchors * floats_per_anchor}, {1, detector_anchors}});
}

Landmarker fuse_landmarker(const network::Model& model) {
  std::vector<WantedOutput> wanted{
      {0, 5 * landmark_count}, {1, 1}, {3, heat_side * heat_side * landmark_count}};
  Landmarker fused{fuse_checked(model, "landmark network", landmark_side, wanted)};
  wanted.push_back({2, landmark_side * landmark_side});
  fused.with_mask = fuse_checked(model, "landmark network", landmark_side, wanted);
  return fused;
}

LandmarkLayout layout_of(const network::Network& landmarker) {
  const std::vector<Range>& outputs = landmarker.outputs;
  return {outputs[0].begin, outputs[1].begin, outputs[2].begin, outputs.size() > 3 ? outputs[3].begin : -1,
          landmarker.output_floats};
}

Value<Array<float>> add_network(Graph& graph, const std::shared_ptr<const network::Network>& network,
                                const Value<ops::Crops>& crops, const Value<Array<float>>& pixels) {
  const auto weights = graph.constant<Array<std::uint16_t>>(
      "weights", static_cast<int>(network->weights.size()), network->weights);
  return graph.add(ops::RunNetwork{network}, weights, crops, pixels);
}

}  // namespace marey::keypoints
