#pragma once

#include <atomic>
#include <optional>

#include "scheduler/runtime/caller_queue.hpp"

namespace marey::detail {

/// A frame that the caller has asked for. It may run more than once, and is answered once.
struct Order {
  std::int64_t number = 0;
  std::vector<Block> inputs;  ///< Null for one that is on the device.
  CallerBuffers on_device;
  bool is_rehearsal = false;
  /// Let go once it is kept: a share in the results would stop their memory from being recycled.
  std::optional<std::promise<Results>> promise{std::in_place};
  std::atomic<bool> has_run = false;
};

}  // namespace marey::detail
