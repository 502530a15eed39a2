// Which views to sweep with, and through which depths: both are read from the views' matched features.
#pragma once

#include "engine/images.hpp"
#include "marey/camera.hpp"
#include "marey/engine.hpp"

namespace marey::depth {

/// With the reference's frame as its world.
Camera seen_from(const Camera& reference, Camera camera);

/// The other cameras that face the reference's way, the nearest first.
std::vector<int> cameras_near(const std::vector<Camera>& cameras, int reference);

struct SharedFeatures {
  std::vector<float> inverse_depths;  ///< Of the features that both views show where the rig allows.
  float score = 0;                    ///< Their number, with less weight for those with little parallax.
};

/// The features that each view shares with the first, whose own entry is empty. The cameras are given in the
/// frame of the first.
std::vector<SharedFeatures> find_overlaps(const Engine& engine, GreySet::ConstView views,
                                          const std::vector<Camera>& cameras,
                                          const std::function<void()>& stop_if_asked);

/// How far, in pixels, a point of the first view moves in another between two inverse depths.
float parallax_px(const Camera& reference, const Camera& other, float farthest, float nearest);

}  // namespace marey::depth
