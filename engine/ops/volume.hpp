// What stereo and the plane sweep share: a volume of costs, smoothed along paths, a band of rows at a time.
#pragma once

#include "host_tasks/volume.hpp"
#include "marey/stereo.hpp"

namespace marey::ops {

inline int path_count(Aggregation aggregation) {
  return aggregation == Aggregation::window ? 0 : aggregation == Aggregation::four_paths ? 4 : 8;
}

using Picks = Image<Pick>;

struct VolumeSearch {
  int levels;
  Smoothness smoothness;
  int memory_mb =
      StereoOptions().memory_mb;  ///< For the volume. A larger image is cut into bands, which overlap.

  void check(const char* task, Size image) const;
  [[nodiscard]] std::vector<Band> bands(Size image) const;

  /// `fill` launches what writes a band's costs, with so many words of four for each pixel.
  void launch(DeviceContext& device, DeviceMemory guide, OnDevice<Picks> picks,
              const std::function<void(Band band, int words, DeviceMemory costs)>& fill) const;
};

}  // namespace marey::ops
