// SIFT features, and matching them.
#pragma once

#include "marey/graph.hpp"
#include "marey/images.hpp"

namespace marey {

template <class Number>
struct ScaleSpaceView {
  Number* data;
  ScaleSpaceLayout layout;

  operator ScaleSpaceView<const Number>() const { return {data, layout}; }
};

struct ScaleSpaceShape {
  Size image;
  bool is_doubled = true;

  [[nodiscard]] ScaleSpaceLayout layout() const { return {image.width, image.height, is_doubled ? 1 : 0}; }
  [[nodiscard]] std::int64_t first_octave_pixels() const { return image.area() * (is_doubled ? 4 : 1); }
  friend bool operator==(ScaleSpaceShape, ScaleSpaceShape) = default;
};

/// The Gaussian scale space: octaves of blurred images, in which white is 1.
struct ScaleSpace {
  using Shape = ScaleSpaceShape;
  using View = ScaleSpaceView<float>;
  using ConstView = ScaleSpaceView<const float>;

  static std::size_t bytes(Shape shape);
  static View view(std::byte* memory, Shape shape) {
    return {reinterpret_cast<float*>(memory), shape.layout()};
  }
  static void add_numbers(ConstView space, detail::Numbers& numbers);
};

using Keypoints = List<Keypoint>;
using Descriptors = List<Descriptor>;

/// Doubling the image finds the finest features; `automatic` does so up to 9 megapixels.
enum class FirstOctave { automatic, doubled, original };

/// `root` is RootSIFT.
enum class DescriptorKind { sift, root };

struct SiftOptions {
  int most = 32768;        ///< The strongest features are kept.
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

/// SIFT keypoints, strongest first, and a descriptor for each.
FeatureValues add_features(Graph& graph, const Value<GreyImage>& image, const SiftOptions& options = {});

using FeatureMatches = List<Match>;

/// For each descriptor of the first list, in order, the nearest of all in the second, if it is nearer than
/// `ratio` times the next.
struct MatchDescriptors {
  static constexpr auto name = "match";
  static constexpr auto agreement = Agreement::exact();

  float ratio = 0.8F;

  [[nodiscard]] Plan<FeatureMatches> plan(Capacity a, Capacity b) const;
  void on_host(HostContext& host, Descriptors::ConstView a, Descriptors::ConstView b,
               FeatureMatches::View matches) const;
  void on_device(DeviceContext& device, OnDevice<Descriptors> a, OnDevice<Descriptors> b,
                 OnDevice<FeatureMatches> matches) const;
};

/// COLMAP's text format, in which the centre of the first pixel is at (0.5, 0.5).
std::string features_as_colmap(Keypoints::ConstView keypoints, Descriptors::ConstView descriptors);

}  // namespace marey
