#pragma once

#include "cl_kernels/records/motion.h"
#include "marey/operation.hpp"

namespace marey {

struct MovingObject {
  int id;
  Region region;       ///< Where it was last seen.
  float dx, dy;        ///< Its centre's step per frame, smoothed.
  int frames_missing;  ///< 0 when it is in this frame's mask.
};

using MovingObjects = List<MovingObject>;

/// Gives regions lasting ids, by how well each overlaps the place where a known object is expected.
/// Matching is greedy, best pair first, and so serial. Takes and gives the next unused id. The list
/// overflows if it has no room for an object that it should still remember.
struct IdentifyObjects {
  static constexpr auto name = "objects";

  int memory_frames = 10;  ///< How long an object that has stopped or is hidden keeps its id.

  [[nodiscard]] static Plan<MovingObjects, Record<int>> plan(Capacity regions, Capacity known,
                                                             NoShape next_id);
  void on_host(HostContext& host, ListView<const Region> regions, MovingObjects::ConstView known,
               const int& next_id, MovingObjects::View objects, int& later_id) const;
};

}  // namespace marey
