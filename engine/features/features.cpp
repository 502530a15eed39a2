#include "marey/features.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/ops/binding.hpp"
#include "engine/ops/sift.hpp"
#include "marey/parallel.hpp"

namespace marey {

void ScaleSpace::add_numbers(ConstView space, detail::Numbers& numbers) {
  for (int index = 0; index < math::octave_count(space.layout); ++index) {
    const Octave octave = math::octave_of(space.layout, index);
    for (int y = 0; y < octave_levels * octave.height; ++y)
      numbers.add(space.data + octave.offset + std::ptrdiff_t{y} * octave.pitch, octave.width);
  }
}

std::size_t ScaleSpace::bytes(Shape shape) {
  return sizeof(float) * math::octave_of(shape.layout(), math::octave_count(shape.layout())).offset;
}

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
  // Printing takes longer than a GPU takes to find the features, so threads share it.
  std::vector<std::string> lines(keypoints.size());
  parallel_for(keypoints.size(), 256, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const Keypoint& one = keypoints[i];
      lines[i] = fmt::format("{:.3f} {:.3f} {:.3f} {:.4f}", one.x + 0.5, one.y + 0.5, one.scale, one.angle);
      for (const int bin : descriptors[i].bins) (lines[i] += ' ') += fmt::format_int(bin).c_str();
      lines[i] += '\n';
    }
  });
  return fmt::format("{} {}\n{}", keypoints.size(), int{descriptor_length}, fmt::join(lines, ""));
}

}  // namespace marey
