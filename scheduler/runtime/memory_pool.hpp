#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "scheduler/opencl/opencl_device.hpp"

namespace marey::detail {

/// Ordinary host memory.
Block make_block(std::size_t bytes);

/// Recycles the host blocks that travel with frames.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  /// Blocks are pinned for `pinning`, if there is one. If pinning fails and `on_failure` does not throw,
  /// later blocks are ordinary memory.
  explicit MemoryPool(std::shared_ptr<OpenClDevice> pinning = nullptr,
                      std::function<void(const DeviceFault&)> on_failure = {})
      : pinning_(std::move(pinning)), on_failure_(std::move(on_failure)) {}

  /// The block returns to the pool when its last owner releases it.
  Block take(std::size_t bytes);

  /// The block as a buffer of a device that shares the host's memory. It is made once for a block of this
  /// pool.
  cl::Buffer share(const OpenClDevice& device, const Block& block, std::size_t bytes);

  /// Frees the blocks that nobody holds, unless their size has been asked for since the last call: pinning is
  /// slow, and a pipeline is often followed by one much like it.
  void trim();

 private:
  std::vector<Block> make_blocks(std::size_t bytes);

  std::shared_ptr<OpenClDevice> pinning_;
  std::function<void(const DeviceFault&)> on_failure_;
  std::atomic<bool> pinning_has_failed_ = false;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<Block>> free_;
  std::set<std::size_t> sizes_in_use_;

  struct Sharing {
    std::size_t bytes;
    std::map<const OpenClDevice*, cl::Buffer> buffers;
  };
  std::map<const std::byte*, Sharing> sharings_;  ///< Of every block that the pool has made.
};

}  // namespace marey::detail
