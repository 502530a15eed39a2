// What `--overlay` draws for corners, tracks and motion.
#pragma once

#include <map>

#include "engine/images.hpp"
#include "engine/ops/objects.hpp"
#include "marey/tracks.hpp"

namespace marey::motion {

void draw_corners(ImageView<Bgr> image, Corners::ConstView corners);

/// Draws each live track with the last stretch of its path.
class Trails {
 public:
  void draw(ImageView<Bgr> image, Tracks::ConstView alive);

 private:
  std::map<int, std::vector<std::pair<float, float>>> paths_;
};

/// Nothing for a track that has no step to judge.
std::optional<bool> follows_camera(const Track& track, const CameraMotion& camera, float inlier_px);

/// Flow vectors: green where they follow the camera, orange where they do not.
void draw_flow(ImageView<Bgr> image, Tracks::ConstView tracks, const CameraMotion& camera, float inlier_px);

/// Draws each object's box and id, and the path that its centre has taken through the image.
class ObjectTrails {
 public:
  void draw(ImageView<Bgr> image, MovingObjects::ConstView objects);

 private:
  std::map<int, std::vector<std::pair<float, float>>> paths_;
};

}  // namespace marey::motion
