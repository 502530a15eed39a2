// Dense optical flow.
#pragma once

#include <optional>

#include "marey/graph.hpp"
#include "marey/pyramid.hpp"

namespace marey {

using FlowImage = Image<FlowVector>;

template <class Number>
struct FieldView {
  Number* data;
  FieldLayout layout;

  /// Plane 0 is u, and plane 1 is v.
  [[nodiscard]] Number* row(int plane, int y) const {
    return data + (std::ptrdiff_t{plane} * layout.height + y) * layout.pitch;
  }
  operator FieldView<const Number>() const { return {data, layout}; }
};

struct FieldShape {
  Size frame;
  int level = 0;

  [[nodiscard]] Size size() const { return PyramidShape{frame}.size_at(level); }
  [[nodiscard]] FieldLayout layout() const;
  [[nodiscard]] std::int64_t plane() const { return std::int64_t{layout().pitch} * size().height; }
  friend bool operator==(FieldShape, FieldShape) = default;
};

/// Flow at one pyramid level, in the layout that the stages share.
struct FlowField {
  using Shape = FieldShape;
  using View = FieldView<float>;
  using ConstView = FieldView<const float>;

  static std::size_t bytes(Shape shape) { return 2 * sizeof(float) * shape.plane(); }
  static View view(std::byte* memory, Shape shape) {
    return {reinterpret_cast<float*>(memory), shape.layout()};
  }
  static void copy(ConstView from, View to) { std::copy(from.data, from.row(2, 0), to.data); }
  static void add_numbers(ConstView field, detail::Numbers& numbers) {
    for (int y = 0; y < 2 * field.layout.height; ++y) numbers.add(field.row(0, y), field.layout.width);
  }
  static void draw_pattern(View field, int seed) {
    Image<float>::draw_pattern({field.data, {field.layout.pitch, 2 * field.layout.height}}, seed);
  }
};

enum class FlowMethod {
  dis,    ///< Dense inverse search with variational refinement.
  lk,     ///< Lucas-Kanade in a window around every pixel.
  hs,     ///< Horn-Schunck.
  match,  ///< Checked matches, affine flow between them, and variational refinement.
};

enum class FlowPreset { fast, balanced, best };

struct FlowOptions {
  FlowMethod method = FlowMethod::match;
  FlowPreset preset = FlowPreset::balanced;
  float smoothness = 1;               ///< A factor on the method's default; for Lucas-Kanade, on its window.
  int warps = 0;                      ///< At each level that is refined; 0 is the preset's.
  std::optional<int> finest_level{};  ///< In place of the preset's.
  bool keeps_hint = true;             ///< False where a frame has nothing to do with the one before.
};

/// How many levels the pyramids need above the image.
int flow_levels(Size frame);

struct FlowValues {
  Value<FlowField> field;  ///< At the preset's finest level.
  Value<FlowImage> flow;   ///< At the frame's size.
  Value<FlowField> hint;   ///< State: the last frame's flow, which the search may start from.
};

/// Where each pixel of `first` lies in `second`.
FlowValues add_flow(Graph& graph, const Value<GreyImage>& first, const Value<GreyImage>& second,
                    const FlowOptions& options = {});

/// The same from pyramids of `flow_levels`, so that a clip builds one for each frame.
FlowValues add_flow(Graph& graph, const Value<Pyramid>& first, const Value<Pyramid>& second,
                    const FlowOptions& options = {});

/// 255 where the flow stays in the image and the flow back returns to its start, else 0.
struct CheckFlow {
  static constexpr auto name = "check_flow";
  static constexpr auto agreement = Agreement::statistical(0, 0.999);

  [[nodiscard]] static Plan<GreyImage> plan(Size ahead, Size back);
  static void on_host(HostContext& host, FlowImage::ConstView ahead, FlowImage::ConstView back,
                      GreyImage::View valid);
  static void on_device(DeviceContext& device, OnDevice<FlowImage> ahead, OnDevice<FlowImage> back,
                        OnDevice<GreyImage> valid);
};

}  // namespace marey
