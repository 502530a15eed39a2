#include "marey/features.hpp"

#include <fmt/format.h>

#include "engine/ops/binding.hpp"
#include "engine/ops/sift.hpp"

namespace marey {

FeatureValues add_features(Graph& graph, const Value<GreyImage>& image, const SiftOptions& options) {
  require_range("features", "contrast", options.contrast, 0.001F, 1);

  // Larger photographs have features enough, and their doubled scale space would take gigabytes.
  constexpr std::int64_t max_doubled_pixels = 9'000'000;
  const bool doubles = options.first_octave == FirstOctave::automatic
                           ? image.shape.area() <= max_doubled_pixels
                           : options.first_octave == FirstOctave::doubled;
  const auto space = graph.add(ops::BuildScaleSpace{doubles}, image);
  const KeypointRule rule{options.contrast / float{octave_layers}, options.edge_ratio};
  const auto keypoints =
      graph.add(ops::OrientKeypoints{}, space, graph.add(ops::FindKeypoints{rule, options.most}, space));
  return {space, keypoints,
          graph.add(ops::DescribeKeypoints{options.descriptor == DescriptorKind::root}, space, keypoints)};
}

std::string features_as_colmap(Keypoints::ConstView keypoints, Descriptors::ConstView descriptors) {
  std::string text = fmt::format("{} {}\n", keypoints.size(), int{descriptor_length});
  for (int i = 0; i < keypoints.size(); ++i) {
    const Keypoint& keypoint = keypoints[i];
    text += fmt::format("{:.3f} {:.3f} {:.3f} {:.4f}", keypoint.x + 0.5, keypoint.y + 0.5, keypoint.scale,
                        keypoint.angle);
    for (const int bin : descriptors[i].bins) text.append(" ").append(fmt::format_int(bin).c_str());
    text += '\n';
  }
  return text;
}

}  // namespace marey
