#include "io/multiview/hull_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

namespace marey::io {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class T>
void append_bytes(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

std::string mesh_as_ply(const Mesh& mesh, float scale) {
  std::string bytes = fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment metres\nelement vertex {}\nproperty float x\nproperty "
      "float y\n"
      "property float z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
      mesh.vertices.size(), mesh.triangles.size());
  for (const Vec3 vertex : mesh.vertices) append_bytes(bytes, scale * vertex);
  for (const auto& triangle : mesh.triangles) append_bytes(bytes += '\3', triangle);
  return bytes;
}

std::string grid_as_npy(std::span<const std::uint8_t> grid, GridCounts counts) {
  constexpr std::uint16_t header_bytes = 118;  // So that the data begins at 128.
  std::string bytes("\x93NUMPY\1\0", 8);
  append_bytes(bytes, header_bytes);
  bytes += fmt::format(
      "{:{}}\n",
      fmt::format("{{'descr': '|u1', 'fortran_order': True, 'shape': ({}), }}", fmt::join(counts, ", ")),
      header_bytes - 1);
  return bytes.append(grid.begin(), grid.end());
}

}  // namespace marey::io
