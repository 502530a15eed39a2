#pragma once

#include "host_tasks/simd.hpp"
#include "marey/operation.hpp"

MATH_BEGIN

/// A hash grid that tells whether any point lies within a fixed distance of a position. Cells wrap around a
/// table of fixed size, so the points may lie anywhere.
class PointGrid {
 public:
  PointGrid(HostContext& host, int capacity, float distance)
      : per_cell_(1.0f / (fmax(distance, 4.0f) + 0.01f)),
        distance2_(distance * distance),
        heads_(host.scratch<int>(std::int64_t{side} * side)),
        points_(host.scratch<Point>(capacity)) {
    std::memset(heads_.data(), -1, heads_.size_bytes());
  }

  void add(float x, float y) {
    int& first = head(cell(x), cell(y));
    points_[count_] = {x, y, first};
    first = count_++;
  }

  [[nodiscard]] bool has_near(float x, float y) const {
    for (int row = cell(y) - 1; row <= cell(y) + 1; ++row) {
      for (int column = cell(x) - 1; column <= cell(x) + 1; ++column) {
        for (int i = head(column, row); i >= 0; i = points_[i].next) {
          const float dx = points_[i].x - x;
          const float dy = points_[i].y - y;
          if (dx * dx + dy * dy < distance2_) return true;
        }
      }
    }
    return false;
  }

 private:
  struct Point {
    float x, y;
    int next;
  };
  static constexpr int side = 128;

  [[nodiscard]] int cell(float coordinate) const { return to_whole(coordinate * per_cell_ + 1.0f); }
  [[nodiscard]] int& head(int column, int row) const {
    return heads_[(row & (side - 1)) * side + (column & (side - 1))];
  }

  float per_cell_;
  float distance2_;
  std::span<int> heads_;
  std::span<Point> points_;
  int count_ = 0;
};

MATH_END
