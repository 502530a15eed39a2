#include "io/reader_lanes.hpp"

#include <set>

namespace marey::io {
namespace {

struct HeldLanes {
  std::mutex mutex;
  std::set<std::pair<const Observer*, int>> numbers;
};

/// It is never destroyed, since a feed may outlive static objects.
HeldLanes& held_lanes() {
  static auto* const held = new HeldLanes();
  return *held;
}

}  // namespace

ReaderLanes::ReaderLanes(const Observer* observer, std::size_t count) : observer_(observer) {
  if (observer == nullptr) return;
  const std::lock_guard lock(held_lanes().mutex);
  for (int number = 0; numbers_.size() < count; ++number) {
    if (held_lanes().numbers.emplace(observer, number).second) numbers_.push_back(number);
  }
}

ReaderLanes::~ReaderLanes() {
  const std::lock_guard lock(held_lanes().mutex);
  for (const int number : numbers_) held_lanes().numbers.erase({observer_, number});
}

}  // namespace marey::io
