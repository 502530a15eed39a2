#pragma once

#include "io/frame_source.hpp"
#include "io/outputs.hpp"

namespace marey::io {

bool has_video_ending(const Path& path);

/// H.264 in an .mp4, .mov or .mkv file, with each frame at its own time. An odd last row or column is
/// left off, since players need even sizes.
class VideoOutput : public Output {
 public:
  /// `pixel_aspect` is a pixel's width over its height.
  VideoOutput(const Path& path, Size size, double frame_rate, double pixel_aspect = 1, int quality_crf = 20);
  ~VideoOutput() override;

  void write(ImageView<const Bgr> image, double time_s);
  void close() override;

 private:
  struct Encoder;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace marey::io
