#pragma once

#include <vector>

#include "marey/vectors.hpp"
#include "marey/views.hpp"

namespace marey {

/// Foreground that hangs together, or nearly does. In pixels.
struct Blob {
  float area;
  float x, y;
  float radius;            ///< Root mean square.
  std::vector<Vec2> hull;  ///< Convex.
};

using Blobs = std::vector<Blob>;

/// The few largest that are no specks, the largest first. None in an image that is nearly all white.
Blobs find_blobs(ImageView<const std::uint8_t> silhouette);

}  // namespace marey
