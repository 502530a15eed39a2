#pragma once

#include "marey/images.hpp"
#include "marey/operation.hpp"

namespace marey {

struct PyramidShape {
  Size size;
  int levels = 0;  ///< Above the image itself, which is level 0.

  [[nodiscard]] Size size_at(int level) const;
  [[nodiscard]] int offset_of(int level) const;
  friend bool operator==(PyramidShape, PyramidShape) = default;
};

template <class Pixel>
struct PyramidView {
  Pixel* data;
  PyramidShape shape;

  ImageView<Pixel> operator[](int level) const {
    return {data + shape.offset_of(level), shape.size_at(level)};
  }
  operator PyramidView<const Pixel>() const { return {data, shape}; }
};

/// A grey image and its ever smaller copies, in one block.
struct Pyramid {
  using Shape = PyramidShape;
  using View = PyramidView<std::uint8_t>;
  using ConstView = PyramidView<const std::uint8_t>;

  static std::size_t bytes(Shape shape) {
    return static_cast<std::size_t>(shape.offset_of(shape.levels + 1));
  }
  static View view(std::byte* memory, Shape shape) {
    return {reinterpret_cast<std::uint8_t*>(memory), shape};
  }
  static void add_numbers(ConstView pyramid, detail::Numbers& numbers) {
    for (int level = 0; level <= pyramid.shape.levels; ++level)
      GreyImage::add_numbers(pyramid[level], numbers);
  }
  static void draw_pattern(View pyramid, int seed) {
    for (int level = 0; level <= pyramid.shape.levels; ++level) GreyImage::draw_pattern(pyramid[level], seed);
  }
};

/// Blurs with the 5x5 binomial filter and halves, as OpenCV's pyrDown does. It always makes at least one
/// smaller level.
struct BuildPyramid {
  static constexpr auto name = "pyramid";
  static constexpr auto agreement = Agreement::exact();
  static constexpr int most_levels = 8;

  int levels = 4;

  [[nodiscard]] Plan<Pyramid> plan(Size size) const;
  static void on_host(HostContext& host, GreyImage::ConstView image, Pyramid::View pyramid);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Pyramid> pyramid);
};

}  // namespace marey
