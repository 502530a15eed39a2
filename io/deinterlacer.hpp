#pragma once

#include "io/video_decoder.hpp"

namespace marey::io {

/// Whether the frame holds two fields from different moments.
bool is_interlaced(const AVFrame& frame, const AVCodecParameters& stream);

/// Makes each interlaced frame a whole picture of its first field's moment, through FFmpeg's bwdif. That
/// takes the frames before and after it. Other frames pass unchanged, and at once.
class Deinterlacer {
 public:
  /// `path` is for messages.
  explicit Deinterlacer(Path path);
  ~Deinterlacer();

  void push(DecodedFrame frame, const AVCodecParameters& stream);

  /// No further frame follows those that were pushed.
  void finish();

  /// In the order pushed.
  std::optional<DecodedFrame> pop();

  /// Drops all frames.
  void clear();

 private:
  class Filter;

  void collect();

  Path path_;
  std::unique_ptr<Filter> filter_;
  std::deque<DecodedFrame> frames_;
  std::size_t ready_ = 0;  ///< The others are in the filter.
};

}  // namespace marey::io
