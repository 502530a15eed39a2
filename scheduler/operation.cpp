#include "marey/operation.hpp"

namespace marey {

std::byte* HostContext::scratch_bytes(std::size_t bytes) {
  constexpr std::size_t alignment = 64;
  if (used_ == stores_.size()) stores_.emplace_back();
  auto& store = stores_[used_++];
  store.resize(std::max(store.size(), bytes + block_slack + alignment));
  void* start = store.data();
  std::size_t room = store.size();
  return static_cast<std::byte*>(std::align(alignment, bytes, start, room));
}

}  // namespace marey
