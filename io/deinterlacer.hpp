#pragma once

#include "io/video_decoder.hpp"

namespace marey::io {

/// Whether the frame holds two fields from different moments.
bool is_interlaced(const AVFrame& frame, const AVCodecParameters& stream);

/// Deinterlaces with FFmpeg's bwdif, keeping each frame's first field. The filter needs the previous and the
/// next frame, so its output is delayed. Progressive frames pass through unchanged and at once.
class Deinterlacer {
 public:
  /// `path` is for messages.
  explicit Deinterlacer(Path path);
  ~Deinterlacer();

  void push(DecodedFrame frame, const AVCodecParameters& stream);

  /// Signals the end of the input, so that the remaining frames can be popped.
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
  std::size_t ready_ = 0;  ///< How many of `frames_` can be popped. The rest are still in the filter.
};

}  // namespace marey::io
