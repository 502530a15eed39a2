#include "io/frame_feed.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "engine/opencv_views.hpp"

namespace marey::io {

Size floats_shape(const FrameSource& source) {
  return {source.size().width * (source.has_colour() ? 3 : 1), source.size().height};
}

void copy_floats(const FrameSource& source, const cv::Mat& stored, ValueRange range, Frames& frames) {
  const cv::Mat values = as_mat(frames.floats.view());
  if (stored.cols * stored.channels() != values.cols || stored.depth() != source.deep_format()->type) {
    throw file_error(source.name(),
                     fmt::format("frame {} differs from the first in its bits or its colours", frames.index));
  }
  frames.value_range = range;
  // Subtracting first keeps all bits of a narrow range that lies far from 0.
  cv::subtract(stored.reshape(1), range.black, values, cv::noArray(), CV_32F);
  values *= 255 / range.span();
}

ImageSetShape shape_of(std::span<const std::unique_ptr<FrameSource>> sources) {
  std::vector<Size> sizes;
  sizes.reserve(sources.size());
  for (const auto& source : sources) sizes.push_back(source->size());
  return ImageSetShape(sizes);
}

FrameFeed::FrameFeed(const Engine& engine, const Sources& sources, FrameRange range, int colour_sources,
                     bool in_grey, bool in_yuv)
    : engine_(engine),
      sources_(sources),
      range_(range),
      grey_shape_(in_grey ? shape_of(sources) : ImageSetShape()),
      colour_shape_(shape_of(std::span(sources).last(colour_sources))),
      yuv_shape_(in_yuv
                     ? std::optional(YuvShape{sources.front()->size(), sources.front()->yuv_coding().value()})
                     : std::nullopt),
      floats_shape_(in_grey || in_yuv || colour_sources > 0 ? std::nullopt
                                                            : std::optional(floats_shape(*sources.front()))),
      ahead_(engine.options().overlap ? 3 : 0),
      lanes_(engine.options().observer.get(), sources.size()),
      next_(range.begin),
      allowed_end_(range.begin + ahead_) {
  for (int source = 0; source < std::ssize(sources); ++source) {
    readers_.emplace_back([this, source](const std::stop_token& stop) {
      if (range_.is_live) return read_live(stop);
      read_ahead(source, stop);
    });
  }
  if (range.is_uploaded) readers_.emplace_back([this](const std::stop_token& stop) { upload_ahead(stop); });
}

FrameFeed::~FrameFeed() {
  if (on_end) on_end();
}

std::optional<Frames> FrameFeed::next() {
  std::optional<Frames> frames = next_slot();
  while (frames && frames->is_lost && !range_.keeps_lost) {
    frames = next_slot();
    if (frames) frames->follows_loss = true;
  }
  return frames;
}

bool FrameFeed::is_ready() {
  const std::lock_guard lock(mutex_);
  const auto first = std::ranges::find_if(
      slots_, [&](const Slot& slot) { return slot.unread > 0 || range_.keeps_lost || !slot.frames.is_lost; });
  return first != slots_.end() && first->unread == 0;
}

std::optional<Frames> FrameFeed::next_slot() {
  std::unique_lock lock(mutex_);
  if (next_ >= range_.end) return std::nullopt;
  allowed_end_ = next_ + 1 + ahead_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return !slots_.empty() && slots_.front().unread == 0; });

  Slot& slot = slots_.front();
  if (slot.error) std::rethrow_exception(slot.error);
  if (!slot.ended.empty()) {
    if (slot.ended.size() < sources_.size()) ended_early_ = sources_[std::ranges::min(slot.ended)].get();
    return std::nullopt;
  }
  Frames frames = std::move(slot.frames);
  slots_.pop_front();
  next_ = frames.index + 1;
  return frames;
}

void FrameFeed::read_ahead(int source, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (std::int64_t index = range_.begin; index < range_.end; ++index) {
    changed_.wait(lock, stop, [&] { return index < allowed_end_; });
    if (stop.stop_requested()) return;
    if (index - next_ == std::ssize(slots_))
      slots_.push_back({{.index = index}, static_cast<int>(sources_.size()) + (range_.is_uploaded ? 1 : 0)});
    Slot& slot = slots_[index - next_];  // A deque's elements stay put as its ends change.

    bool has_frame = false;
    try {
      allocate(slot.frames);  // The first reader to get here finds the memory for all.
      lock.unlock();
      has_frame = read(source, slot.frames);
      lock.lock();
    } catch (...) {
      if (!lock) lock.lock();
      if (!slot.error) slot.error = std::current_exception();
    }
    if (has_frame && sources_[source]->was_lost()) slot.frames.is_lost = true;
    if (!has_frame) slot.ended.push_back(source);
    if (--slot.unread <= (range_.is_uploaded ? 1 : 0)) changed_.notify_all();
    if (!has_frame) return;
  }
}

void FrameFeed::upload_ahead(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (std::int64_t index = range_.begin; index < range_.end; ++index) {
    const auto is_read = [&] {
      return index - next_ < std::ssize(slots_) && slots_[index - next_].unread == 1;
    };
    if (!changed_.wait(lock, stop, is_read)) return;
    Slot& slot = slots_[index - next_];
    if (slot.ended.empty()) {
      lock.unlock();
      slot.frames.colour = engine_.upload(slot.frames.colour);
      lock.lock();
    }
    slot.unread = 0;
    changed_.notify_all();
  }
}

void FrameFeed::read_live(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t max_waiting = 4;
  const bool paces_itself = !sources_.front()->can_rewind();
  const std::chrono::duration<double> longest_gap(2 + 2 / sources_.front()->frame_rate());
  std::optional<Clock::time_point> time_zero;
  for (std::int64_t index = range_.begin; index < range_.end; ++index) {
    Slot slot{{.index = index}};
    try {
      allocate(slot.frames);
      if (!read(0, slot.frames)) slot.ended = {0};
      slot.frames.is_lost = sources_.front()->was_lost();
    } catch (...) {
      slot.error = std::current_exception();
    }
    const bool is_frame = slot.ended.empty() && !slot.error;

    // A file's frame is due at its own time. After a jump in the timestamps, time is counted from that frame.
    const auto time =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(slot.frames.time_s));
    if (!time_zero || *time_zero + time > Clock::now() + longest_gap) time_zero = Clock::now() - time;
    std::unique_lock lock(mutex_);
    if (is_frame && !paces_itself) changed_.wait_until(lock, stop, *time_zero + time, [] { return false; });
    if (stop.stop_requested()) return;

    if (is_frame && slots_.size() == max_waiting) {
      slots_.pop_front();
      ++dropped_;
    }
    slots_.push_back(std::move(slot));
    changed_.notify_all();
    if (!is_frame) return;
  }
}

void FrameFeed::allocate(Frames& frames) const {
  if (!frames.grey.block && grey_shape_.count() > 0) frames.grey = engine_.allocate<GreySet>(grey_shape_);
  if (!frames.colour.block && colour_shape_.count() > 0)
    frames.colour = engine_.allocate<ImageSet<Bgr>>(colour_shape_);
  if (!frames.yuv.block && yuv_shape_) frames.yuv = engine_.allocate<YuvImage>(*yuv_shape_);
  if (!frames.floats.block && floats_shape_) frames.floats = engine_.allocate<Image<float>>(*floats_shape_);
}

std::optional<double> FrameFeed::read_floats(FrameSource& source, Frames& frames) {
  cv::Mat stored;
  const auto time_s = source.read_stored(stored);
  if (time_s) copy_floats(source, stored, source.value_range().value(), frames);
  return time_s;
}

bool FrameFeed::read(int source, Frames& frames) {
  const double begin_us = trace_clock_us();
  if (frames.index == range_.begin) sources_[source]->seek(frames.index);
  const int colour = source - (static_cast<int>(sources_.size()) - colour_shape_.count());
  const auto time_s =
      floats_shape_
          ? read_floats(*sources_[source], frames)
          : sources_[source]->read(frames.grey.block ? frames.grey.view()[source] : ImageView<std::uint8_t>{},
                                   colour >= 0 ? frames.colour.view()[colour] : ImageView<Bgr>{});
  if (!time_s) return false;
  if (source == 0) frames.time_s = *time_s;
  if (source == 0 && yuv_shape_) sources_[source]->copy_yuv(frames.yuv.view());
  if (const auto& observer = engine_.options().observer) {
    observer->record({"decode", Activity::host, lanes_.name(source), frames.index - range_.begin, begin_us,
                      trace_clock_us(), 0, Span::Kind::decoding});
  }
  return true;
}

}  // namespace marey::io
