// One mapping from high-bit-depth ("deep") values to 8-bit grey levels for a whole clip or pair, so that
// brightness stays comparable between frames.
#pragma once

#include <mutex>

#include "io/frame_source.hpp"

namespace marey::io {

/// Which of an input's frames have been measured.
enum class Coverage { start, spread, whole };

/// Thread-safe.
class DeepScale {
 public:
  /// A `given` range is used as it is, and nothing is measured.
  explicit DeepScale(Messages messages, std::optional<ValueRange> given = {})
      : messages_(std::move(messages)), given_(given) {}

  /// Sets the range from the frames of input `name` that `meter` has seen, and reports it. If they are only
  /// the input's start, the range leaves room for brighter and darker frames.
  void fit(const Path& name, const RangeMeter& meter, Coverage coverage);

  /// Returns the range for a frame that is being read. If the frame was not measured and lies far outside the
  /// range, the range is widened, with a warning.
  ValueRange follow(const cv::Mat& frame);

  /// Both are empty before `fit`.
  [[nodiscard]] std::optional<ValueRange> range() const;
  [[nodiscard]] std::optional<DeepFormat> format() const;

  [[nodiscard]] bool is_given() const { return given_.has_value(); }

  /// True if no frame can change the range.
  [[nodiscard]] bool is_fixed() const;

 private:
  [[nodiscard]] std::string describe_range() const;

  Messages messages_;
  std::optional<ValueRange> given_;
  mutable std::mutex mutex_;
  Path name_;
  std::optional<RangeMeter> meter_;
  ValueRange range_;
  bool is_fixed_ = false;
};

/// Wraps the deep sources so that they give 8 bits. Sources of one format share a scale: the one in
/// `options`, unless that was fitted to another format.
void scale_deep_sources(Sources& sources, const SourceOptions& options);

}  // namespace marey::io
