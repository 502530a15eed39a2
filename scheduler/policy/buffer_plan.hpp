// Which values and scratch areas can share a device buffer, because their lifetimes do not overlap.
#pragma once

#include "scheduler/policy/schedule.hpp"

namespace marey::detail {

/// A value or a scratch area that needs device memory within each frame.
struct BufferRequest {
  struct Use {
    int step;
    int call;  ///< 0 for a transfer.
  };

  std::size_t bytes = 0;
  /// Several steps use it, so each frame in flight needs its own copy. Otherwise one serves all frames, since
  /// a queue runs one step after another.
  bool is_ring = false;
  std::vector<Use> uses{};
};

/// Groups the requests of one device. Those of a group, listed by index with the largest first, share memory.
std::vector<std::vector<int>> share_buffers(const Schedule& schedule,
                                            const std::vector<BufferRequest>& requests);

}  // namespace marey::detail
