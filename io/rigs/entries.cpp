#include "io/rigs/entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "engine/geometry/rodrigues.hpp"
#include "engine/limits.hpp"
#include "io/text.hpp"

namespace marey::io {
namespace {

void require_count(const FileLocation& place, const char* what, const std::vector<double>& values,
                   std::size_t count) {
  if (values.size() == count) return;
  throw place.fault(fmt::format("{} has {} numbers, but must have {}", what, values.size(), count));
}

Size checked_size(const Intrinsics& intrinsics) {
  const std::vector<double>& size = intrinsics.size;
  if (size.empty()) return {0, 0};
  require_count(intrinsics.place, "size", size, 2);
  if (std::ranges::min(size) < 2 || std::ranges::max(size) > max_image_side) {
    throw intrinsics.place.fault(fmt::format("size must be from 2 to {} pixels a side", max_image_side));
  }
  return {static_cast<int>(std::lround(size[0])), static_cast<int>(std::lround(size[1]))};
}

Lens checked_lens(const Intrinsics& intrinsics) {
  const FileLocation& place = intrinsics.place;
  const std::vector<double>& m = intrinsics.matrix;
  require_count(place, "matrix", m, 9);
  if (std::min(m[0], m[4]) < 1e-6 || m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1) {
    throw place.fault("matrix must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0");
  }
  if (std::ranges::any_of(m, [](double value) { return std::abs(value) > 1e9; }))
    throw place.fault("matrix holds a number that is too large for pixels");
  std::vector<double> distortions = intrinsics.distortions;
  while (!distortions.empty() && distortions.back() == 0) distortions.pop_back();
  const std::size_t max_count = intrinsics.fisheye ? 4 : 8;
  if (distortions.size() > max_count) {
    throw place.fault(fmt::format("distortion coefficient {} is not 0, but {} lens may only use the first {}",
                                  distortions.size(), intrinsics.fisheye ? "a fisheye" : "an ordinary",
                                  max_count));
  }
  return {m[0], m[4], m[2], m[5], m[1], distortions, intrinsics.fisheye};
}

std::array<double, 3> checked_rotation(const Extrinsics& extrinsics) {
  const FileLocation& place = extrinsics.place;
  const std::vector<double>& r = extrinsics.rotation;
  if (r.size() == 3) {
    if (std::hypot(r[0], r[1], r[2]) > 4 * std::numbers::pi) {
      throw place.fault("rotation is more than two full turns; it must be a Rodrigues vector in radians");
    }
    return {r[0], r[1], r[2]};
  }
  if (r.size() != 9)
    throw place.fault(fmt::format("rotation has {} numbers, but must have 3 or 9", r.size()));
  const cv::Matx33d matrix(r.data());
  constexpr double three_decimals = 5e-3;
  if (cv::norm(matrix * matrix.t() - cv::Matx33d::eye(), cv::NORM_INF) > three_decimals) {
    throw place.fault("the matrix is not a rotation: its rows must be of length 1 and at right angles");
  }
  if (cv::determinant(matrix) < 0) throw place.fault("the matrix is not a rotation, but a reflection");
  return rotation_vector(matrix);
}

Camera checked_camera(const CameraEntry& entry) {
  const Size size = checked_size(entry.intrinsics);
  const Lens lens = checked_lens(entry.intrinsics);
  const auto& [place, rotation, t] = entry.extrinsics;
  if (rotation.empty() || t.empty()) {
    throw place.fault(
        fmt::format("it has no {}, so its extrinsics are missing; calibrate where the cameras stand",
                    rotation.empty() ? "rotation" : "translation"));
  }
  require_count(place, "translation", t, 3);
  return make_camera(size, lens, checked_rotation(entry.extrinsics), {t[0], t[1], t[2]});
}

}  // namespace

Error FileLocation::fault(const std::string& cause) const {
  if (camera.empty()) return file_error(file, line > 0 ? fmt::format("line {}: {}", line, cause) : cause);
  return file_error(
      file, fmt::format("camera '{}'{}: {}", camera, line > 0 ? fmt::format(" (line {})", line) : "", cause));
}

double FileLocation::number(std::string_view what, std::string_view word) const {
  const auto value = parse_number(std::string(trimmed(word)), true);
  if (value && std::abs(*value) < 1e12) return *value;
  const bool is_finite = value && std::isfinite(*value);
  throw fault(fmt::format("{} holds '{}', which is {}", what, word.substr(0, 40),
                          is_finite ? "too large" : "not a finite number"));
}

std::vector<double> FileLocation::numbers(std::string_view what,
                                          std::span<const std::string_view> words) const {
  std::vector<double> values;
  for (const std::string_view word : words) values.push_back(number(what, word));
  return values;
}

Rig checked_rig(const Path& path, const RigEntries& entries) {
  if (entries.cameras.empty() || entries.cameras.size() > max_rig_cameras) {
    throw file_error(path, fmt::format("it has {} cameras, but a rig must have 1 to {}",
                                       entries.cameras.size(), max_rig_cameras));
  }
  Rig rig{.format = entries.format};
  std::set<std::string> names;
  for (const CameraEntry& entry : entries.cameras) {
    if (entry.name.empty()) throw entry.extrinsics.place.fault("a camera has an empty name");
    // Each name is decoded separately, since one file may mix encodings.
    const std::string& name = rig.names.emplace_back(decode_text(entry.name));
    if (!names.insert(name).second)
      throw entry.extrinsics.place.fault(fmt::format("two cameras are named '{}'", name));
    rig.cameras.push_back(checked_camera(entry));
  }
  return rig;
}

}  // namespace marey::io
