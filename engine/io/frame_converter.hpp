#pragma once

#include <vector>

#include "engine/io/ffmpeg.hpp"
#include "engine/io/frame_source.hpp"

namespace marey {

/// How stored frames must be turned to stand upright: transposed first, then flipped.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;

  static Orientation of(const AVStream& stream);
  [[nodiscard]] Size apply(Size stored) const {
    return transpose ? Size{stored.height, stored.width} : stored;
  }
};

/// Turns decoded frames into upright, full-range pixels of one type.
template <class Pixel>
class FrameConverter {
 public:
  /// False if FFmpeg cannot convert from the frame's format.
  bool convert(const AVFrame& frame, Orientation orientation, ImageView<Pixel> out);

 private:
  bool scale(const AVFrame& frame, ImageView<Pixel> out);

  ffmpeg::Owned<SwsContext> scaler_;
  std::array<int, 3> scaler_input_{};
  std::vector<Pixel> stored_;
};

}  // namespace marey
