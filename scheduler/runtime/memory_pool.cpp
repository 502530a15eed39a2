#include "scheduler/runtime/memory_pool.hpp"

#include <new>

#include "scheduler/opencl/opencl_device.hpp"

namespace marey::detail {

Block make_block(std::size_t bytes) {
  static constexpr std::align_val_t alignment{64};
  return {static_cast<std::byte*>(::operator new(bytes + block_slack, alignment)),
          [](std::byte* memory) { ::operator delete(memory, alignment); }};
}

Block MemoryPool::take(std::size_t bytes) {
  Block owner;
  {
    const std::lock_guard lock(mutex_);
    if (auto& blocks = free_[bytes]; !blocks.empty()) {
      owner = std::move(blocks.back());
      blocks.pop_back();
    }
  }
  if (!owner) owner = device_ ? device_->make_pinned_block(bytes + block_slack) : make_block(bytes);

  std::byte* memory = owner.get();
  return {memory,
          [pool = shared_from_this(), owner = std::move(owner), bytes](std::byte* /*memory*/) mutable {
            const std::lock_guard lock(pool->mutex_);
            pool->free_[bytes].push_back(std::move(owner));
          }};
}

void MemoryPool::trim() {
  const std::lock_guard lock(mutex_);
  free_.clear();
}

}  // namespace marey::detail
