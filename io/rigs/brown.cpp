// The .cal of Brown University's sets and PARSEC's bodytrack: the results of Bouguet's toolbox, in a row.
#include <fmt/format.h>

#include "io/rigs/formats.hpp"

namespace marey::io {
namespace {

CameraEntry read_camera(const Path& path, const std::string& name) {
  std::vector<double> n;
  for_each_data_line(path, [&](const FileLocation& place, std::string_view line) {
    for (const double number : place.numbers("it", split_words(line))) n.push_back(number);
  });
  const FileLocation place{path};
  // The last three of 25 are the rotation again, as a vector.
  if (n.size() != 22 && n.size() != 25) {
    throw place.fault(
        fmt::format("it has {} numbers, but must have 22 or 25: fx, fy, cx, cy, skew, "
                    "5 distortions, R by rows, T",
                    n.size()));
  }
  const double skew_in_pixels = n[4] * n[0];
  const auto at = n.begin();
  return {name,
          {place, {}, {n[0], skew_in_pixels, n[2], 0, n[1], n[3], 0, 0, 1}, {at + 5, at + 10}},
          {place, {at + 10, at + 19}, {at + 19, at + 22}}};
}

}  // namespace

RigEntries read_brown(const std::vector<Path>& paths, const std::vector<std::string>& names) {
  RigEntries rig{"Brown .cal"};
  for (std::size_t i = 0; i < paths.size(); ++i) rig.cameras.push_back(read_camera(paths[i], names[i]));
  return rig;
}

}  // namespace marey::io
