// One mapping from deep values to grey levels for a whole clip or pair, so that brightness stays comparable.
#pragma once

#include <mutex>

#include "io/frame_source.hpp"

namespace marey::io {

/// Which of an input's frames have been measured.
enum class Coverage { start, spread, whole };

/// Any thread may use it.
class DeepScale {
 public:
  /// With `given`, nothing is measured.
  explicit DeepScale(Messages messages, std::optional<ValueRange> given = {})
      : messages_(std::move(messages)), given_(given) {}

  /// Takes the range of the frames that `meter` has seen of the input `name`, and reports it. If they are
  /// only its start, it leaves room for brighter and darker ones.
  void fit(const Path& name, const RangeMeter& meter, Coverage coverage);

  /// The range for a frame that is being read. One that was not measured and lies far outside gets a wider
  /// range, and a warning.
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

/// Makes the deep ones among `sources` give 8 bits. Those of one format share a scale, which is that of
/// `options` unless it was fitted to another format.
void scale_deep_sources(Sources& sources, const SourceOptions& options);

}  // namespace marey::io
