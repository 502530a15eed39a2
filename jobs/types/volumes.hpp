// Surfaces in space: visual hulls, and depth maps as seen from their camera.
#pragma once

#include "engine/multiview/mesh.hpp"
#include "io/multiview/footage.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

/// Files are PLY point clouds in the colours of the first input. `scale` is the room's over the camera's.
OutputType depth_surface_type(const Value<Image<float>>& depth, const Camera& camera, float scale);

/// An occupancy grid in a graph. Its frames are the footage's, each with a `HullFrame` attached.
struct Hull {
  const io::Footage* footage;
  Value<GreySet> silhouettes;
  Value<Voxels> grid;
  GridCounts counts;

  Hull(Graph& graph, const io::Footage& views, bool with_greys, GridCounts grid_counts, FusionRule rule);

  /// In the rig's unit.
  [[nodiscard]] const Mesh& mesh_of(const Frame& frame) const;

  Pending submit(const Engine& engine, Pipeline& pipeline, const io::Frames& frames) const;
};

struct HullFrame {
  GridPlace place;  ///< In the rig's unit.
  float metres_per_unit;
  mutable std::optional<Mesh> mesh{};  ///< Once some sink has asked for it.
};

/// For the viewer.
OutputType silhouettes_type(const Hull& hull);

/// Files are a folder of PLY meshes, and with `saves_grid` also the grids and their places.
OutputType hull_type(const Hull& hull, bool saves_grid, bool shows_outlines);

inline constexpr auto silhouettes_help = "what differs from each view's empty scene";
inline constexpr auto hull_help = "the space that the silhouettes leave for the subject";

}  // namespace marey::jobs
