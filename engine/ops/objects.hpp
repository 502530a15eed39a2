#pragma once

#include "marey/motion.hpp"

namespace marey::ops {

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

}  // namespace marey::ops
