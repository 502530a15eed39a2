#include "io/deep_scale.hpp"

#include <fmt/format.h>

#include <deque>
#include <opencv2/core.hpp>

namespace marey::io {
namespace {

/// A clip with up to this many values is measured in full. Of a longer one, evenly spread frames are.
constexpr std::int64_t max_measured_values = 1 << 28;

/// At least this many frames are measured, however large. For a pipe or YUV video it is also the maximum.
constexpr std::int64_t min_measured_frames = 48;

/// The memory limit for frames that are read ahead from a pipe.
constexpr std::size_t max_read_ahead_bytes = 256 << 20;

/// A stream's range is measured on its first frames, and widened by this share to allow for later ones.
constexpr double stream_margin = 0.25;

/// If more than this share of a frame lies outside the range, the range is widened.
constexpr double max_clipped_share = 0.1;

class ScaledSource final : public SourceWrapper {
 public:
  ScaledSource(std::unique_ptr<FrameSource> source, std::shared_ptr<DeepScale> scale)
      : SourceWrapper(std::move(source)), scale_(std::move(scale)) {}

  Coverage measure(RangeMeter& meter, const SourceOptions& options) {
    try {
      return can_rewind() ? measure_file(meter, options) : read_ahead(meter, options);
    } catch (const Error&) {
      // The job gets the same error when it reaches that frame, and keeps its earlier results.
      if (!can_rewind()) error_ahead_ = std::current_exception();
      return Coverage::whole;
    }
  }

  [[nodiscard]] std::optional<ValueRange> value_range() const override { return scale_->range(); }
  [[nodiscard]] bool was_lost() const override { return was_lost_; }
  void seek(std::int64_t frame) override { next_ = frame; }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    // YUV in its standard range needs no scaling, so FFmpeg converts it directly.
    const DeepFormat format = *deep_format();
    if (format.is_yuv && ahead_.empty() && scale_->is_fixed() && scale_->range() == format.full_range())
      return read_source([&] { return source().read(grey, colour); });
    cv::Mat pixels;
    const auto time_s = read_stored(pixels);
    if (time_s) to_8_bits(pixels, value_range().value(), grey, colour);
    return time_s;
  }

  std::optional<double> read_stored(cv::Mat& pixels) override {
    while (!ahead_.empty() && ahead_.front().number < next_) ahead_.pop_front();
    if (ahead_.empty()) {
      const auto time_s = read_source([&] { return source().read_stored(pixels); });
      if (time_s) scale_->follow(pixels);
      return time_s;
    }
    ++next_;
    pixels = ahead_.front().pixels;
    was_lost_ = ahead_.front().was_lost;
    return ahead_.front().time_s;
  }

 private:
  struct Frame {
    std::int64_t number;
    cv::Mat pixels{};
    double time_s = 0;
    bool was_lost = false;
  };

  template <class Read>
  std::optional<double> read_source(const Read& read_frame) {
    if (error_ahead_) std::rethrow_exception(error_ahead_);
    source().seek(next_);
    const std::optional<double> time_s = read_frame();
    if (time_s) ++next_;
    was_lost_ = source().was_lost();
    return time_s;
  }

  Coverage measure_file(RangeMeter& meter, const SourceOptions& options) {
    const std::optional<std::int64_t> length = expected_frames();
    const std::int64_t affordable =
        deep_format()->is_yuv ? 0 : max_measured_values / size().area() / (has_colour() ? 3 : 1);
    const std::int64_t count = std::max(affordable, min_measured_frames);
    const std::int64_t spread = std::max(length.value_or(0), count) - 1;
    const bool takes_all = spread < count;
    cv::Mat pixels;
    for (std::int64_t i = 0; i < count && !meter.is_final() && !options.wants_stop(); ++i) {
      source().seek(i * spread / (count - 1));
      if (!source().read_stored(pixels)) return takes_all ? Coverage::whole : Coverage::spread;
      meter.add(pixels);
    }
    return length ? Coverage::spread : Coverage::start;
  }

  Coverage read_ahead(RangeMeter& meter, const SourceOptions& options) {
    const std::int64_t count = options.is_live ? 1 : min_measured_frames;
    for (std::size_t bytes = 0;
         std::ssize(ahead_) < count && bytes < max_read_ahead_bytes && !meter.is_final();) {
      Frame frame{std::ssize(ahead_)};
      const auto time_s = source().read_stored(frame.pixels);
      if (!time_s) return Coverage::whole;
      frame.time_s = *time_s;
      frame.was_lost = source().was_lost();
      meter.add(frame.pixels);
      bytes += frame.pixels.total() * frame.pixels.elemSize();
      ahead_.push_back(std::move(frame));
    }
    return Coverage::start;
  }

  std::shared_ptr<DeepScale> scale_;
  std::deque<Frame> ahead_;  ///< A stream's first frames, which were read to measure them.
  std::exception_ptr error_ahead_;
  std::int64_t next_ = 0;
  bool was_lost_ = false;
};

}  // namespace

void DeepScale::fit(const Path& name, const RangeMeter& meter, Coverage coverage) {
  const std::lock_guard lock(mutex_);
  name_ = name;
  meter_ = meter;
  // Ordinary (YUV) video keeps its format's range, since a dark start says nothing about the rest.
  const bool keeps_format_range = coverage == Coverage::start && meter.format().is_yuv;
  is_fixed_ = given_ || coverage == Coverage::whole || keeps_format_range || meter.is_final();
  range_ = given_.value_or(keeps_format_range ? meter.format().full_range()
                                              : meter.range(coverage == Coverage::start ? stream_margin : 0));
  if (is_fixed_ || !meter.is_blank()) messages_.note(describe_range());
}

ValueRange DeepScale::follow(const cv::Mat& frame) {
  const std::lock_guard lock(mutex_);
  if (is_fixed_) return range_;
  const bool was_blank = meter_->is_blank();
  if (!was_blank && share_outside(frame, meter_->format(), range_) <= max_clipped_share) return range_;
  meter_->add(frame);
  const ValueRange wider = meter_->range(stream_margin);
  const bool has_changed = std::exchange(range_, wider) != wider;
  if (was_blank && !meter_->is_blank()) {
    messages_.note(describe_range());
  } else if (!was_blank && has_changed) {
    messages_.warn(
        describe_range() +
        " from here on, since a frame has left the range of those that were measured; --value-range "
        "sets one for all");
  }
  return range_;
}

std::optional<ValueRange> DeepScale::range() const {
  const std::lock_guard lock(mutex_);
  return meter_ ? std::optional(range_) : std::nullopt;
}

std::optional<DeepFormat> DeepScale::format() const {
  const std::lock_guard lock(mutex_);
  return meter_ ? std::optional(meter_->format()) : std::nullopt;
}

bool DeepScale::is_fixed() const {
  const std::lock_guard lock(mutex_);
  return is_fixed_;
}

std::string DeepScale::describe_range() const {
  return fmt::format("{}: values from {:.7g} to {:.7g} are scaled to the grey levels 0 to 255",
                     name_.string(), range_.black, range_.white);
}

void scale_deep_sources(Sources& sources, const SourceOptions& options) {
  const auto needs_scale = [](const auto& source) { return source->deep_format() && !source->value_range(); };
  for (const auto& first : sources) {
    if (!needs_scale(first)) continue;
    const DeepFormat format = *first->deep_format();
    std::shared_ptr<DeepScale> scale = options.scale;
    if (!scale || (!scale->is_given() && scale->format().value_or(format) != format))
      scale = std::make_shared<DeepScale>(options.messages);

    const bool is_fitted = scale->range().has_value();
    RangeMeter meter(format);
    Coverage coverage = Coverage::whole;
    for (auto& source : sources) {
      if (!needs_scale(source) || source->deep_format() != format) continue;
      auto scaled = std::make_unique<ScaledSource>(std::move(source), scale);
      if (!is_fitted && !scale->is_given()) coverage = std::min(coverage, scaled->measure(meter, options));
      source = std::move(scaled);
    }
    if (!is_fitted) scale->fit(first->name(), meter, coverage);
  }
}

}  // namespace marey::io
