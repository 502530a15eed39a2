// Calibrated cameras and rigs: reading them, projecting points, and casting rays.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "marey/camera.h"
#include "marey/vectors.hpp"
#include "marey/views.hpp"

namespace marey {

/// Calibrated cameras, in the order of their file.
struct Rig {
  std::vector<std::string> names;
  std::vector<Camera> cameras;  ///< Width and height are 0 where the file stores no image size.
  std::string format;           ///< Of the file, such as "COLMAP text".
};

/// Reads a rig in any format of docs/rigs.md from one file, one folder, a pair of files, or a file for
/// each camera. Lengths stay in the file's unit, except that Qualisys's become metres.
Rig read_rig(const std::filesystem::path& path);
Rig read_rig(const std::vector<std::filesystem::path>& paths);

/// Intrinsics, in pixels.
struct Lens {
  double fx, fy, cx, cy, skew;
  std::vector<double> distortion;  ///< In OpenCV's order, at most 8.
  bool fisheye;
};

/// `rotation` is a Rodrigues vector; with `translation` it maps the world into the camera.
Camera make_camera(Size size, const Lens& lens, std::array<double, 3> rotation = {},
                   std::array<double, 3> translation = {});

/// The camera for images that were resized to `size`; nothing if that changes their proportions.
std::optional<Camera> resized(Camera camera, Size size);

/// Multiplies all lengths in the world by `factor`, such as 0.001 from millimetres to metres.
void scale_world(std::vector<Camera>& cameras, float factor);

/// Where the camera stands in the world.
Vec3 position_of(const Camera& camera);

/// The pixel at which a point of the world appears, which may lie outside the image. Nothing for a point
/// behind the camera, or so far aside that the lens model no longer holds.
std::optional<Vec2> project(const Camera& camera, Vec3 point);

/// The unit direction in the world that a pixel looks along.
Vec3 ray_through(const Camera& camera, Vec2 pixel);

}  // namespace marey
