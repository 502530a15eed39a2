#include "io/decoder_choice.hpp"

#include <algorithm>
#include <utility>

namespace marey::io {

std::shared_ptr<DecoderChoice> DecoderChoice::shared() {
  static std::mutex mutex;
  static std::weak_ptr<DecoderChoice> current;
  const std::lock_guard lock(mutex);
  auto choice = current.lock();
  if (!choice) current = choice = std::make_shared<DecoderChoice>();
  return choice;
}

DecoderChoice::Advice DecoderChoice::advice() const {
  const std::lock_guard lock(mutex_);
  if (stage_ == Stage::timing_software) return Advice::try_software;
  if (stage_ == Stage::software_won) return Advice::software;
  return overdue_frames_ > 0 ? Advice::hardware_at_once : Advice::hardware;
}

void DecoderChoice::restart_timing() {
  const std::lock_guard lock(mutex_);
  times_us_.clear();
}

void DecoderChoice::count_frame(bool is_from_hardware, int streams, double now_us) {
  // Queues fill during the first frames, and a software decoder's threads give theirs in bursts.
  const int settling_frames = 16 * streams, window_frames = 32 * streams;
  constexpr std::size_t window_count = 3;
  constexpr double min_gain = 1.1, hopeless = 1.5;
  const std::lock_guard lock(mutex_);
  overdue_frames_ = std::max(overdue_frames_ - 1, 0);
  if (stage_ == Stage::hardware_won || stage_ == Stage::software_won) return;

  // Times compare only for the same number of streams.
  if (std::exchange(streams_, streams) != streams) {
    stage_ = Stage::timing_hardware;
    times_us_.clear();
  }
  if (is_from_hardware != (stage_ == Stage::timing_hardware)) return times_us_.clear();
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
    overdue_frames_ = settling_frames;
  }
}

}  // namespace marey::io
