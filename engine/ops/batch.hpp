#pragma once

#include "marey/data.hpp"

namespace marey {

struct BatchShape {
  int count = 0;   ///< Particles.
  int fields = 0;  ///< Floats for each.

  [[nodiscard]] int stride() const { return pieces(count, 16) * 16; }
  friend bool operator==(BatchShape, BatchShape) = default;
};

/// Some floats for each particle, field by field, so that lanes and work-items read neighbours.
struct Batch {
  template <class Float>
  struct Floats : BatchShape {
    Float* data;

    Float& operator()(int particle, int field = 0) const { return data[field * stride() + particle]; }
    operator Floats<const Float>() const { return {{count, fields}, data}; }
  };
  using Shape = BatchShape;
  using View = Floats<float>;
  using ConstView = Floats<const float>;

  static std::size_t bytes(Shape shape) { return sizeof(float) * shape.stride() * shape.fields; }
  static View view(std::byte* memory, Shape shape) { return {shape, reinterpret_cast<float*>(memory)}; }
  static void copy(ConstView from, View to) { std::copy_n(from.data, to.stride() * to.fields, to.data); }
  static void copy(float value, View to) { std::fill_n(to.data, to.stride() * to.fields, value); }
  static void add_numbers(ConstView batch, detail::Numbers& numbers) {
    for (int field = 0; field < batch.fields; ++field) numbers.add(&batch(0, field), batch.count);
  }
};

}  // namespace marey
