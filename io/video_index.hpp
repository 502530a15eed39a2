#pragma once

#include "io/video_packets.hpp"

namespace marey::io {

/// A longer gap between two timestamps is taken as a jump of the clock, not as lost frames.
inline constexpr std::int64_t max_lost_frames = 1'000'000;

struct IndexEntry {
  std::int64_t timestamp;
  bool is_key;
  friend auto operator<=>(IndexEntry, IndexEntry) = default;
};

/// Reads through a file without decoding it, and lists its frames in the order shown. Those that a damaged
/// container has lost are spaced evenly. Empty if packets lack timestamps.
std::vector<IndexEntry> index_video(const Path& path);

/// Adds evenly spaced entries wherever time is missing after the timestamp `begin` and up to `end`.
void add_lost_frames(std::vector<IndexEntry>& entries, std::int64_t begin, std::int64_t end,
                     const VideoPackets& video);

}  // namespace marey::io
