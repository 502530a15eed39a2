// Cameras as a file states them, and the checks that make a rig of them.
#pragma once

#include <span>

#include "io/files.hpp"
#include "marey/camera.hpp"

namespace marey::io {

/// A location in a file, for error messages.
struct FileLocation {
  Path file;
  std::string camera;  ///< Empty if none is concerned.
  int line = 0;        ///< 0 if unknown.

  [[nodiscard]] Error fault(const std::string& cause) const;

  /// A finite number, with a decimal point or comma.
  [[nodiscard]] double number(std::string_view what, std::string_view word) const;
  [[nodiscard]] std::vector<double> numbers(std::string_view what,
                                            std::span<const std::string_view> words) const;
};

struct Intrinsics {
  FileLocation place;
  std::vector<double> size;         ///< Width and height, or nothing.
  std::vector<double> matrix;       ///< By rows.
  std::vector<double> distortions;  ///< In OpenCV's order.
  bool fisheye = false;
};

/// From the world into the camera.
struct Extrinsics {
  FileLocation place;
  std::vector<double> rotation;  ///< A Rodrigues vector, or a matrix by rows.
  std::vector<double> translation;
};

struct CameraEntry {
  std::string name;
  Intrinsics intrinsics;
  Extrinsics extrinsics;
};

struct RigEntries {
  std::string format;
  std::vector<CameraEntry> cameras;
};

/// Validates the entries and builds the rig. `path` is named in errors about the rig as a whole.
Rig checked_rig(const Path& path, const RigEntries& entries);

}  // namespace marey::io
