#pragma once

#include <optional>

#include "engine/images.hpp"
#include "marey/camera.hpp"
#include "marey/graph.hpp"

namespace marey::multiview {

/// The cameras of a frame's silhouettes, and of its grey views if it has any. Each knows where its
/// image lies in its set.
struct CameraSetup {
  std::vector<Camera> cameras;
  std::vector<Camera> grey_cameras{};
  Vec3 up{0, 0, 1};

  void scale(float factor) {
    scale_world(cameras, factor);
    scale_world(grey_cameras, factor);
  }
};

/// The shape of a set with these cameras' images. Sets each camera's `pixel_offset` to match.
inline ImageSetShape lay_out(std::vector<Camera>& cameras) {
  std::vector<Size> sizes;
  for (const Camera& camera : cameras) sizes.push_back({camera.width, camera.height});
  ImageSetShape shape(sizes);
  for (int i = 0; i < shape.count(); ++i) cameras[i].pixel_offset = static_cast<int>(shape.offset_of(i));
  return shape;
}

/// One frame of all views, in a graph.
struct ViewValues {
  Value<GreySet> silhouettes;
  Value<GreySet> greys = silhouettes;         ///< The views, if they were asked for.
  std::optional<Value<ColourSet>> colours{};  ///< If the silhouettes are extracted from them.
};

}  // namespace marey::multiview
