// Depth by plane sweep, as a graph, and its point cloud and mesh.
#pragma once

#include "engine/depth/neighbours.hpp"
#include "engine/geometry/mesh.hpp"
#include "engine/ops/sweep.hpp"
#include "marey/camera.hpp"

namespace marey::depth {

struct DepthOptions {
  double near = 0, far = 0;  ///< In the rig's unit; 0 is found from the views.
  int planes = 0;            ///< 0: about one for each pixel of parallax.
  int neighbours = 4;
  int window = 0;  ///< Its side; 0 suits the image's size.
  Aggregation aggregation = Aggregation::four_paths;
  int step_penalty = 8;
  int jump_penalty = 127;
  float min_confidence = 0.65F;
  float shadow = 0.2F;  ///< Of the reference's white.
  int memory_mb = StereoOptions().memory_mb;
};

struct SweepPlan {
  std::vector<int> views;  ///< The reference first.
  float near, far;
  int planes;
  float white;  ///< The grey that few of the reference's pixels exceed.
  bool has_matches;
};

/// Chooses the views and the planes. Throws if the views do not determine what the options leave open.
SweepPlan plan_sweep(GreyImage::ConstView reference, const std::vector<Camera>& cameras,
                     const std::vector<SharedFeatures>& overlaps, const DepthOptions& options);

struct DepthValues {
  Value<Image<float>> depth;
  Value<GreyImage> confidence;
};

/// There is a camera for each view, in the frame of the first.
DepthValues add_depth(Graph& graph, const Value<GreySet>& views, const std::vector<Camera>& cameras,
                      const SweepPlan& plan, const DepthOptions& options);

/// In the camera's world.
Vec3 point_at_depth(const Camera& camera, int x, int y, float depth);

/// A binary file with a coloured point for each pixel that has a depth.
std::string depth_as_ply(const Camera& camera, ImageView<const float> depth, ImageView<const Bgr> colour);

/// Triangles over at most a few hundred thousand pixels, open where the depth jumps.
Mesh depth_as_mesh(const Camera& camera, ImageView<const float> depth);

}  // namespace marey::depth
