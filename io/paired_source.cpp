#include "io/paired_source.hpp"

#include <algorithm>
#include <cmath>

namespace marey::io {

Timeline::Timeline(FrameSource& source) : times_s_(source.frame_times_s()), rate_(source.frame_rate()) {
  if (times_s_.empty()) times_s_ = {0};
  const double first = times_s_.front();
  for (double& time : times_s_) time -= first;
}

double Timeline::time_of(std::int64_t frame) const {
  const std::int64_t known = std::clamp<std::int64_t>(frame, 0, std::ssize(times_s_) - 1);
  return times_s_[known] + static_cast<double>(frame - known) / rate_;
}

std::int64_t Timeline::nearest_frame(double time_s) const {
  if (time_s <= 0) return std::llround(time_s * rate_);
  if (time_s >= times_s_.back())
    return std::ssize(times_s_) - 1 + std::llround((time_s - times_s_.back()) * rate_);
  const auto later = std::ranges::upper_bound(times_s_, time_s);
  return later - times_s_.begin() - (time_s - later[-1] <= *later - time_s ? 1 : 0);
}

PairedSource::PairedSource(std::unique_ptr<FrameSource> recording, std::shared_ptr<const Timeline> reference)
    : SourceWrapper(std::move(recording)),
      reference_(source().has_own_times() ? std::move(reference) : nullptr),
      own_(source()) {
  if (const auto times = source().frame_times_s(); !times.empty()) count_ = std::ssize(times);
}

std::int64_t PairedSource::own_frame(std::int64_t frame) const {
  return std::max<std::int64_t>(reference_ ? own_.nearest_frame(reference_->time_of(frame)) : frame, 0);
}

std::int64_t PairedSource::own_number(std::int64_t frame) const {
  const std::int64_t own = own_frame(frame + lag_);
  const bool repeats =
      count_ && own >= *count_ && own_frame(frame + lag_ - std::clamp(lag_, 0, max_repeats)) < *count_;
  return repeats ? *count_ - 1 : own;
}

double PairedSource::lateness_s(std::int64_t frame) const {
  return own_.time_of(own_number(frame)) - (reference_ ? *reference_ : own_).time_of(frame + lag_);
}

FrameSource& PairedSource::source_at_next() {
  source().seek(own_number(next_++));
  return source();
}

std::optional<double> PairedSource::read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) {
  return source_at_next().read(grey, colour);
}

std::optional<double> PairedSource::read_stored(cv::Mat& pixels) {
  return source_at_next().read_stored(pixels);
}

}  // namespace marey::io
