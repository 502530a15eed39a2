#pragma once

#include "io/frame_source.hpp"
#include "io/outputs.hpp"

namespace marey::io {

bool has_video_ending(const Path& path);

struct VideoFormat {
  Size size;
  double frame_rate;
  double pixel_aspect = 1;  ///< A pixel's width over its height.
  int quality_crf = 20;
  YuvCoding coding{};
};

/// H.264 in an .mp4, .mov or .mkv file, with each frame at its own time. An odd last row or column is
/// left off, since players need even sizes.
class VideoOutput : public Output {
 public:
  /// `encoder` is `automatic` to take the hardware's if there is one, and `hardware` to warn if there is
  /// none.
  VideoOutput(const Path& path, const VideoFormat& format, CodecChoice encoder = CodecChoice::software,
              Messages messages = {});
  ~VideoOutput() override;

  void write(YuvImage::ConstView picture, double time_s);

  /// `picture` has `block_slack` bytes after its last row.
  void write(ImageView<const Bgr> picture, double time_s);

  void close() override;

 private:
  struct Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace marey::io
