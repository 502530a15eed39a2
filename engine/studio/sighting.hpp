// Finding a subject with nothing to go on but one frame's silhouettes. Lengths are in the cameras' unit.
#pragma once

#include <algorithm>
#include <cmath>

#include "cl_kernels/records/studio.h"
#include "engine/studio/blobs.hpp"
#include "engine/studio/studio.hpp"

namespace marey {

/// Where the views' blobs meet.
struct Whereabouts {
  Vec3 centre;
  float radius;             ///< Root mean square, in the view where it looks largest.
  std::vector<int> blobs;   ///< Which of each view's is the subject; -1 if none is.
  bool is_cut_off = false;  ///< By the border of one of those views.
};

/// Nothing unless two views agree. Someone who shows in fewer views than the subject is passed over.
std::optional<Whereabouts> locate(const std::vector<Blobs>& views, const std::vector<Camera>& cameras);

/// A coarse visual hull.
struct Sighting {
  std::vector<Vec3> points;  ///< Never empty.
  float spacing = 0;
  float max_size = INFINITY;  ///< As much as the silhouettes allow.

  [[nodiscard]] Vec3 centre() const;

  /// The longest first.
  [[nodiscard]] std::array<Vec3, 3> axes() const;

  /// The stature of a person who lies along the longest axis.
  [[nodiscard]] float length() const { return extent_along(axes().front()).stature; }

  /// The same, but not misled by cameras side by side, whose hull is long in depth.
  [[nodiscard]] float size() const { return std::min(length(), max_size); }

  /// Of a person who stands along `up`.
  struct Extent {
    float floor;
    float stature;
  };
  [[nodiscard]] Extent extent_along(Vec3 up) const;
};

/// From the views that agree.
std::optional<Sighting> sight_subject(const GreySet::ConstView& silhouettes,
                                      const std::vector<Camera>& cameras, const Whereabouts& where,
                                      FusionRule rule = {});

/// The blob's foreground on an upright plane, as far away as makes it this tall.
std::optional<Sighting> sight_in_one_view(ImageView<const std::uint8_t> silhouette, const Camera& camera,
                                          const Blob& blob, Vec3 up, float stature);

}  // namespace marey
