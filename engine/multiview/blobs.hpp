#pragma once

#include <vector>

#include "marey/vectors.hpp"
#include "marey/views.hpp"

namespace marey::multiview {

/// A connected region of foreground, with the fragments next to it. In pixels.
struct Blob {
  float area;
  float x, y;
  float radius;            ///< Root mean square.
  std::vector<Vec2> hull;  ///< Convex.
};

using Blobs = std::vector<Blob>;

/// The few largest, in descending order, without specks. None in an image that is nearly all white.
Blobs find_blobs(ImageView<const std::uint8_t> silhouette);

}  // namespace marey::multiview
