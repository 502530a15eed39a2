#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cl_kernels/records/camera.h"
#include "marey/views.hpp"

namespace marey {

using Point3 = std::array<float, 3>;

/// Calibrated cameras, in the order of their file.
struct Rig {
  std::vector<std::string> names;
  std::vector<Camera> cameras;  ///< Width and height are 0 where the file stores no image size.
  std::string format;           ///< Of the file, such as "COLMAP text".
};

struct Lens {
  double fx, fy, cx, cy, skew;
  std::vector<double> distortion;  ///< In OpenCV's order, at most 8.
  bool fisheye;
};

/// `rotation` is a Rodrigues vector; with `translation` it maps the world into the camera.
Camera make_camera(Size size, const Lens& lens, std::array<double, 3> rotation,
                   std::array<double, 3> translation);

/// The camera for images that were resized to `size`; nothing if that changes their proportions.
std::optional<Camera> resized(Camera camera, Size size);

/// The camera for images that were scaled by `factor`, and then cut or padded to `size` equally on all sides.
Camera reframed(Camera camera, float factor, Size size);

/// Multiplies all lengths in the world by `factor`.
void scale_world(std::vector<Camera>& cameras, float factor);

/// Within two pixels of the image's edge.
bool is_on_border(const Camera& camera, float x, float y);

/// The unit direction in the world that a pixel looks along.
Point3 ray_through(const Camera& camera, float x, float y);

}  // namespace marey
