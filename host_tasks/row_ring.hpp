// The last few rows of several planes, for a band that streams down an image.
#pragma once

#include <algorithm>
#include <cstdint>

#include "host_tasks/simd.hpp"

MATH_BEGIN

/// A ring buffer of rows. Its memory is thread-local for each `Owner` and `Which`, so a thread can use only
/// one ring of each such type at a time. Rows begin on a cache line, and have `margin` floats of room at both
/// ends.
template <class Owner, int Which = 0>
class RowRing {
 public:
  static constexpr int margin = 16;

  RowRing(int planes, int rows, int length)
      : planes_(planes), rows_(rows), pitch_(((length + 15) / 16 | 1) * 16 + 2 * margin) {
    thread_local std::vector<float> memory;
    if (std::ssize(memory) < size() + 16) memory.resize(size() + 16);
    first_ = memory.data() + (0 - reinterpret_cast<std::uintptr_t>(memory.data())) % 64 / sizeof(float);
  }

  /// A row's planes are evenly spaced. `y` may be negative.
  [[nodiscard]] float* row(int plane, int y) const {
    return first_ + ((y % rows_ + rows_) % rows_ * planes_ + plane) * pitch_ + margin;
  }

  void clear() const { std::fill_n(first_, size(), 0.0F); }

 private:
  [[nodiscard]] std::ptrdiff_t size() const { return pitch_ * planes_ * rows_; }

  int planes_, rows_;
  std::ptrdiff_t pitch_;  ///< An odd number of cache lines, so that rows fall into different sets.
  float* first_;
};

MATH_END
