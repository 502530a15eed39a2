#include "io/export/fixed_rate_output.hpp"

#include <fmt/format.h>

#include <cmath>

namespace marey::io {
namespace {

/// Over a half, so that times which jitter midway between two slots do not alternate gaps with losses.
constexpr double slack_in_slots = 0.75;

/// A broken timestamp must not fill the disk with gaps.
constexpr double longest_skip_s = 3600;

}  // namespace

void FixedRateOutput::write(const body::PoseRow& row) {
  if (slots_written_ == 0) {
    first_time_s_ = row.time_s;
    first_frame_ = row.frame;
  }
  const double ahead = (row.time_s - first_time_s_) * frame_rate_ - static_cast<double>(slots_written_);
  if (!(std::abs(ahead) <= longest_skip_s * frame_rate_))
    throw file_error(path(), fmt::format("the time jumps by over an hour at frame {}", row.frame));
  if (ahead < -slack_in_slots) return;

  const std::int64_t own_slot = slots_written_ + (ahead > slack_in_slots ? std::llround(ahead) : 0);
  for (; slots_written_ <= own_slot; ++slots_written_)
    write_slot(slots_written_ == own_slot ? row : body::PoseRow{});
}

void FixedRateOutput::close() {
  if (slots_written_ == 0) write({});  // Readers expect at least one frame.
  close_with_header(finish());
}

}  // namespace marey::io
