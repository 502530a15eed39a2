#include "viewer/playback/checkpoints.hpp"

namespace marey::viewer {

bool Checkpoints::lacks(std::int64_t frame, bool is_exact) const {
  const auto entry = checkpoints_.find(frame);
  return entry == checkpoints_.end() || (is_exact && !entry->second.is_exact);
}

void Checkpoints::add(const Entry& entry, std::int64_t playhead) {
  const std::int64_t frame = entry.checkpoint.state->frame;
  if (!lacks(frame, entry.is_exact)) return;
  drop(frame);
  checkpoints_.emplace(frame, entry);
  bytes_ += entry.checkpoint.state->bytes;

  while (bytes_ > max_bytes_ && checkpoints_.size() > 2) {
    std::pair<std::int64_t, std::int64_t> min_gap{INT64_MAX, 0};
    std::int64_t before = -1;
    for (const auto& [own, other] : checkpoints_) {
      if (own != playhead && own != frame)
        min_gap = std::min(min_gap, {other.is_exact ? own - before : 0, own});
      before = own;
    }
    drop(min_gap.second);
  }
}

std::optional<Checkpoints::Entry> Checkpoints::latest_up_to(std::int64_t frame, bool must_be_exact) const {
  for (auto entry = std::make_reverse_iterator(checkpoints_.upper_bound(frame)); entry != checkpoints_.rend();
       ++entry) {
    if (entry->second.is_exact || !must_be_exact) return entry->second;
  }
  return std::nullopt;
}

void Checkpoints::drop(std::int64_t frame) {
  if (const auto entry = checkpoints_.extract(frame)) bytes_ -= entry.mapped().checkpoint.state->bytes;
}

void Checkpoints::outdate_after(std::int64_t frame) {
  for (auto entry = checkpoints_.upper_bound(frame); entry != checkpoints_.end(); ++entry)
    entry->second.is_exact = false;
}

}  // namespace marey::viewer
