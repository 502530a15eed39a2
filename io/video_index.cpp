#include "io/video_index.hpp"

#include <algorithm>
#include <cmath>

namespace marey::io {
namespace {

/// Timestamps between which frames may be missing.
struct LostStretch {
  std::int64_t begin;
  std::int64_t end = INT64_MAX;
};

/// The time between frames, in timestamp units. The declared rate is more precise than the median step, but
/// is used only if they agree, since a phone's declared rate can be far off.
double frame_spacing(const std::vector<IndexEntry>& entries, const VideoPackets& video) {
  const double declared = 1 / (video.frame_rate() * av_q2d(video.stream().time_base));
  std::vector<double> steps;
  for (std::size_t i = 1; i < entries.size(); ++i)
    steps.push_back(static_cast<double>(entries[i].timestamp) -
                    static_cast<double>(entries[i - 1].timestamp));
  if (steps.empty()) return declared;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return std::abs(*middle - declared) <= 1 ? declared : *middle;
}

void fill(std::vector<IndexEntry>& entries, LostStretch loss, double spacing) {
  const auto after = [&](std::int64_t timestamp) {
    return std::ranges::upper_bound(entries, timestamp, {}, &IndexEntry::timestamp) - entries.begin();
  };
  for (std::ptrdiff_t i = after(loss.end) - 1, first = std::max<std::ptrdiff_t>(after(loss.begin), 1);
       i >= first; --i) {
    const std::int64_t before = entries[i - 1].timestamp;
    const double step = static_cast<double>(entries[i].timestamp) - static_cast<double>(before);
    const double parts = std::round(step / spacing);
    if (parts < 2 || parts > max_lost_frames) continue;
    std::vector<IndexEntry> lost;
    for (int part = 1; part < parts; ++part)
      lost.push_back({before + std::llround(step * part / parts), false});
    entries.insert(entries.begin() + i, lost.begin(), lost.end());
  }
}

}  // namespace

void add_lost_frames(std::vector<IndexEntry>& entries, std::int64_t begin, std::int64_t end,
                     const VideoPackets& video) {
  fill(entries, {begin, end}, frame_spacing(entries, video));
}

std::vector<IndexEntry> index_video(const Path& path) {
  VideoPackets packets(path);
  if (!packets.has_timestamps()) return {};
  std::vector<IndexEntry> entries;
  std::vector<LostStretch> losses;
  while (const auto packet = packets.next()) {
    const AVPacket& data = *packet->data;
    if (data.pts == AV_NOPTS_VALUE) return {};
    const bool is_in_loss = !losses.empty() && losses.back().end == INT64_MAX;
    if (packet->follows_loss && !is_in_loss) losses.push_back({packet->previous_dts});
    if (packet->is_key() && (packet->follows_loss || is_in_loss)) losses.back().end = data.pts;
    const bool is_hidden_by_edit_list = (data.flags & AV_PKT_FLAG_DISCARD) != 0;
    if (!is_hidden_by_edit_list) entries.push_back({data.pts, packet->is_key()});
  }
  std::ranges::sort(entries);
  if (std::ranges::adjacent_find(entries, {}, &IndexEntry::timestamp) != entries.end()) return {};
  if (losses.empty() || entries.empty()) return entries;

  const double spacing = frame_spacing(entries, packets);
  if (packets.start_timestamp() < entries.front().timestamp)
    entries.insert(entries.begin(), {packets.start_timestamp(), false});
  for (const LostStretch& loss : losses) fill(entries, loss, spacing);
  return entries;
}

}  // namespace marey::io
