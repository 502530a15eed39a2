// Finding a subject from only one frame's silhouettes. Lengths are in the cameras' unit.
#pragma once

#include <algorithm>
#include <cmath>

#include "cl_kernels/records/studio.h"
#include "engine/multiview/blobs.hpp"
#include "engine/multiview/camera_setup.hpp"

namespace marey::multiview {

/// Where the rays through the views' blobs meet.
struct SubjectLocation {
  Vec3 centre;
  float radius;             ///< Root mean square, in the view where it looks largest.
  std::vector<int> blobs;   ///< Which of each view's is the subject; -1 if none is.
  bool is_cut_off = false;  ///< By the border of one of those views.
};

/// Nothing unless two views agree. Someone who shows in fewer views than the subject is passed over.
std::optional<SubjectLocation> locate_subject(const std::vector<Blobs>& views,
                                              const std::vector<Camera>& cameras);

/// A coarse visual hull.
struct CoarseHull {
  std::vector<Vec3> points;  ///< Never empty.
  float spacing = 0;
  float max_size = INFINITY;  ///< The largest size that the silhouettes' extent allows.

  [[nodiscard]] Vec3 centre() const;

  /// The principal axes, the longest first.
  [[nodiscard]] std::array<Vec3, 3> axes() const;

  /// The stature of a person who lies along the longest axis.
  [[nodiscard]] float length() const { return extent_along(axes().front()).stature; }

  /// The same, but capped, since cameras side by side give a hull that is too long in depth.
  [[nodiscard]] float size() const { return std::min(length(), max_size); }

  /// Of a person who stands along `up`.
  struct Extent {
    float floor;
    float stature;
  };
  [[nodiscard]] Extent extent_along(Vec3 up) const;
};

/// Uses only the views that agree on the location.
std::optional<CoarseHull> carve_coarse_hull(const GreySet::ConstView& silhouettes,
                                            const std::vector<Camera>& cameras,
                                            const SubjectLocation& location, FusionRule rule = {});

/// The blob's foreground on an upright plane, at the distance where it is `stature` tall.
std::optional<CoarseHull> flat_hull_in_one_view(ImageView<const std::uint8_t> silhouette,
                                                const Camera& camera, const Blob& blob, Vec3 up,
                                                float stature);

}  // namespace marey::multiview
