#pragma once

#include <atomic>
#include <optional>

#include "scheduler/runtime/caller_queue.hpp"

namespace marey::detail {

/// A submitted frame. It may run again after a device fails, but gives its results only once.
struct FrameRequest {
  std::int64_t number = 0;
  std::vector<Block> inputs;  ///< Null for one that is on the device.
  CallerBuffers on_device;
  bool is_dry_run = false;
  /// Reset once it is fulfilled, since it would keep the results' memory from being recycled.
  std::optional<std::promise<Results>> promise{std::in_place};
  std::atomic<bool> has_run = false;
};

}  // namespace marey::detail
