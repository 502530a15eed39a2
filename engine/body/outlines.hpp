// Silhouettes' outlines as points, and how far each lies from a body's own outline.
#pragma once

#include "cl_kernels/math/projection.h"
#include "engine/body/body.hpp"
#include "engine/multiview/camera_setup.hpp"
#include "marey/images.hpp"

namespace marey::body {

struct AimedOutline {
  Aim aim;
  std::vector<Vec2> points;
};

std::vector<AimedOutline> aimed_outlines(const GreySet::ConstView& silhouettes,
                                         const multiview::CameraSetup& setup, const BodyState& pose);

/// From views that are aimed already, with all their rows.
std::vector<AimedOutline> aimed_outlines(GreyImage::ConstView aimed, std::span<const Aim> aims);

struct ProjectedPart {
  bool is_cuboid;
  std::array<Vec2, 4> points;  ///< A capsule's ends and its two radii; a cuboid's centre and half edges.
  bool operator==(const ProjectedPart&) const = default;
};

std::vector<math::Sphere> spheres_of(const BodyModel& model, const BodyState& state);
std::vector<ProjectedPart> project_parts(const BodyModel& model, std::span<const math::Sphere> spheres,
                                         const Aim& aim);

/// Where the body's outline is nearest to a point.
class NearestOutlinePoint {
 public:
  NearestOutlinePoint(Vec2 point, std::span<const ProjectedPart> parts);

  /// This outline point's position along its normal after its part has moved a little. It grows as `distance`
  /// shrinks, which gives the distance's derivatives.
  [[nodiscard]] float reach(const ProjectedPart& moved) const;

  float distance = 1e9F;  ///< In pixels; negative inside the body.
  std::size_t part = 0;

 private:
  NearestOutlinePoint() = default;
  static NearestOutlinePoint on_capsule(Vec2 point, const ProjectedPart& capsule);
  static NearestOutlinePoint on_cuboid(Vec2 point, const ProjectedPart& cuboid);

  Vec2 normal_{};
  float along_ = 0;  ///< The position along the capsule's axis, or the cuboid's edge.
  int edge_ = 0;
};

}  // namespace marey::body
