// Measuring how far a pair's rows are out of line.
#pragma once

#include <optional>

#include "engine/depth/coarse_match.hpp"

namespace marey {

inline RowOffset operator+(RowOffset a, RowOffset b) {
  return {a.shift + b.shift, a.roll + b.roll, a.zoom + b.zoom};
}
inline RowOffset operator-(RowOffset a, RowOffset b) {
  return {a.shift - b.shift, a.roll - b.roll, a.zoom - b.zoom};
}

}  // namespace marey

namespace marey::depth {

struct RowFit {
  RowOffset offset{};  ///< Its terms are 0 unless they are significant.
  float scatter = 0;   ///< The median residual, in rows.
  float support = 0;   ///< The share of the textured windows that are inliers.
};

struct RowMeasurement {
  bool has_texture = false;
  std::optional<RowFit> fit;  ///< None if too little of the texture is found again.
};

/// Finds a sample of windows again near their coarse disparity, and fits a plane to their vertical offsets.
/// It finds offsets of up to `reach_rows` and a row or two more.
RowMeasurement measure_row_offset(const CoarseMatch& match, int reach_rows);

/// The most that a row is off, anywhere in the image.
float largest_offset(RowOffset offset, Size image);

}  // namespace marey::depth
