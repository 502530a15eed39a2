#include "scheduler/runtime/memory_pool.hpp"

#include <new>

namespace marey::detail {
namespace {

/// Intel's driver works in host memory without a copy only if it begins on a page and ends on a cache line.
constexpr std::size_t page = 4096;
constexpr std::size_t cache_line = 64;

std::size_t with_slack(std::size_t bytes) {
  return (bytes + block_slack + cache_line - 1) / cache_line * cache_line;
}

Block aligned_block(std::size_t bytes, std::align_val_t alignment) {
  return {static_cast<std::byte*>(::operator new(with_slack(bytes), alignment)),
          [alignment](std::byte* memory) { ::operator delete(memory, alignment); }};
}

}  // namespace

Block make_block(std::size_t bytes) { return aligned_block(bytes, std::align_val_t{cache_line}); }

std::vector<Block> MemoryPool::make_blocks(std::size_t bytes) {
  if (pinning_ && !pinning_has_failed_ && pinning_->allows_buffer(bytes)) {
    try {
      // Pinning costs about the same for any size up to a megabyte, so small blocks come several at once.
      const std::size_t stride = with_slack(bytes);
      std::vector<Block> blocks(std::clamp<std::size_t>((1 << 20) / stride, 1, 64));
      const Block all = pinning_->make_pinned_block(stride * blocks.size());
      for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i] = Block(all, all.get() + i * stride);
      return blocks;
    } catch (const DeviceFault& fault) {
      on_failure_(fault);
      pinning_has_failed_ = true;
    }
  }
  return {aligned_block(bytes, std::align_val_t{page})};
}

Block MemoryPool::take(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  sizes_in_use_.insert(bytes);
  if (free_[bytes].empty()) {
    lock.unlock();
    std::vector<Block> made = make_blocks(bytes);
    lock.lock();
    for (Block& block : made) {
      sharings_[block.get()] = {bytes, {}};
      free_[bytes].push_back(std::move(block));
    }
  }
  Block owner = std::move(free_[bytes].back());
  free_[bytes].pop_back();
  lock.unlock();

  std::byte* memory = owner.get();
  return {memory,
          [pool = shared_from_this(), owner = std::move(owner), bytes](std::byte* /*memory*/) mutable {
            const std::lock_guard returning(pool->mutex_);
            pool->free_[bytes].push_back(std::move(owner));
          }};
}

cl::Buffer MemoryPool::share(const OpenClDevice& device, const Block& block, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto own = sharings_.find(block.get());
  if (own == sharings_.end()) return device.wrap(block.get(), bytes + block_slack);
  cl::Buffer& buffer = own->second.buffers[&device];
  if (buffer() == nullptr) buffer = device.wrap(block.get(), with_slack(own->second.bytes));
  return buffer;
}

void MemoryPool::trim() {
  const std::lock_guard lock(mutex_);
  std::erase_if(free_, [&](const auto& of_one_size) {
    if (sizes_in_use_.contains(of_one_size.first)) return false;
    for (const Block& block : of_one_size.second) sharings_.erase(block.get());
    return true;
  });
  sizes_in_use_.clear();
}

}  // namespace marey::detail
