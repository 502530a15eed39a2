// Frames as video codecs take and give them.
#pragma once

#include "cl_kernels/records/overlay.h"
#include "marey/images.hpp"

namespace marey {

struct YuvCoding {
  enum class Standard { bt601, bt709, bt2020 };

  Standard standard = Standard::bt601;
  bool is_full_range = false;  ///< Else luma runs from 16 to 235.

  [[nodiscard]] YuvMatrix matrix() const;
  friend bool operator==(YuvCoding, YuvCoding) = default;
};

struct YuvShape {
  Size size;  ///< Both sides are even.
  YuvCoding coding;

  /// Of two by two pixels.
  [[nodiscard]] Size blocks() const { return {size.width / 2, size.height / 2}; }
  friend bool operator==(YuvShape, YuvShape) = default;
};

/// Without an odd last row or column.
inline Size even_part(Size size) { return {size.width / 2 * 2, size.height / 2 * 2}; }

/// NV12: the rows of luma, and then half as many rows of U and V in turn.
struct YuvImage {
  template <class Byte>
  struct Planes {
    Byte* data;
    YuvShape shape;

    [[nodiscard]] ImageView<Byte> luma() const { return {data, shape.size}; }
    [[nodiscard]] ImageView<Byte> chroma() const {
      return {data + shape.size.area(), {shape.size.width, shape.size.height / 2}};
    }
    operator Planes<const Byte>() const { return {data, shape}; }
  };
  using Shape = YuvShape;
  using View = Planes<std::uint8_t>;
  using ConstView = Planes<const std::uint8_t>;

  static std::size_t bytes(Shape shape) { return static_cast<std::size_t>(shape.size.area()) * 3 / 2; }
  static View view(std::byte* memory, Shape shape) {
    return {reinterpret_cast<std::uint8_t*>(memory), shape};
  }
  static void copy(ConstView from, View to) { std::copy_n(from.data, bytes(to.shape), to.data); }
  static void add_numbers(ConstView frame, detail::Numbers& numbers) {
    numbers.add(frame.data, bytes(frame.shape));
  }
};

}  // namespace marey
