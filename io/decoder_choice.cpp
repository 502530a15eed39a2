#include "io/decoder_choice.hpp"

#include <algorithm>

namespace marey::io {

DecoderChoice::Advice DecoderChoice::advice() const {
  if (stage_ == Stage::timing_software || stage_ == Stage::software_won) return Advice::software;
  return is_overdue_ ? Advice::hardware_at_once : Advice::hardware;
}

void DecoderChoice::count_frame(bool is_from_hardware, double now_us) {
  // Queues fill during the first frames, and a software decoder's threads give theirs in bursts.
  constexpr int settling_frames = 16, window_frames = 32, window_count = 3;
  constexpr double min_gain = 1.1, hopeless = 1.5;
  if (is_from_hardware) is_overdue_ = false;
  if (is_settled() || is_from_hardware != (stage_ == Stage::timing_hardware)) return;
  times_us_.push_back(now_us);
  const int timed = static_cast<int>(times_us_.size()) - 1 - settling_frames;
  if (timed <= 0 || timed % window_frames != 0) return;

  std::vector<double> windows_us;
  for (int first = settling_frames; first < settling_frames + timed; first += window_frames)
    windows_us.push_back((times_us_[first + window_frames] - times_us_[first]) / window_frames);
  std::ranges::sort(windows_us);
  const double frame_us = windows_us[(windows_us.size() - 1) / 2];
  const bool is_complete = windows_us.size() == window_count;
  if (stage_ == Stage::timing_hardware && is_complete) {
    hardware_frame_us_ = frame_us;
    stage_ = Stage::timing_software;
    times_us_.clear();
  } else if (stage_ == Stage::timing_software && (is_complete || frame_us > hopeless * hardware_frame_us_)) {
    stage_ = frame_us * min_gain < hardware_frame_us_ ? Stage::software_won : Stage::hardware_won;
    is_overdue_ = stage_ == Stage::hardware_won;
  }
}

}  // namespace marey::io
