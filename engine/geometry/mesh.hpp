#pragma once

#include <array>
#include <vector>

#include "marey/vectors.hpp"

namespace marey {

struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise from outside.
};

}  // namespace marey
