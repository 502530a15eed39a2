#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "scheduler/data.hpp"

namespace marey::detail {

class OpenClDevice;

/// Ordinary host memory.
Block make_block(std::size_t bytes);

/// Recycles the host blocks that travel with frames. They are pinned when there is a device.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  explicit MemoryPool(std::shared_ptr<OpenClDevice> device) : device_(std::move(device)) {}

  /// The block returns to the pool when its last holder lets go.
  Block take(std::size_t bytes);

  /// Frees the blocks that nobody holds.
  void trim();

 private:
  std::shared_ptr<OpenClDevice> device_;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<Block>> free_;
};

}  // namespace marey::detail
