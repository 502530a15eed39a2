#include "viewer/playback/bookmarks.hpp"

namespace marey {

bool Bookmarks::lacks(std::int64_t frame, bool is_exact) const {
  const auto mark = marks_.find(frame);
  return mark == marks_.end() || (is_exact && !mark->second.is_exact);
}

void Bookmarks::add(const Mark& mark, std::int64_t playhead) {
  const std::int64_t frame = mark.memory->frame;
  if (!lacks(frame, mark.is_exact)) return;
  drop(frame);
  marks_.emplace(frame, mark);
  bytes_ += mark.memory->bytes;

  while (bytes_ > max_bytes_ && marks_.size() > 2) {
    std::pair<std::int64_t, std::int64_t> min_gap{INT64_MAX, 0};
    std::int64_t before = -1;
    for (const auto& [own, other] : marks_) {
      if (own != playhead && own != frame)
        min_gap = std::min(min_gap, {other.is_exact ? own - before : 0, own});
      before = own;
    }
    drop(min_gap.second);
  }
}

std::optional<Bookmarks::Mark> Bookmarks::latest_up_to(std::int64_t frame, bool must_be_exact) const {
  for (auto mark = std::make_reverse_iterator(marks_.upper_bound(frame)); mark != marks_.rend(); ++mark) {
    if (mark->second.is_exact || !must_be_exact) return mark->second;
  }
  return std::nullopt;
}

void Bookmarks::drop(std::int64_t frame) {
  if (const auto mark = marks_.extract(frame)) bytes_ -= mark.mapped().memory->bytes;
}

void Bookmarks::outdate_after(std::int64_t frame) {
  for (auto mark = marks_.upper_bound(frame); mark != marks_.end(); ++mark) mark->second.is_exact = false;
}

}  // namespace marey
