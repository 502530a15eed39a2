#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "marey/engine.hpp"
#include "marey/images.hpp"

namespace marey {

struct VideoOptions {
  bool colour = false;  ///< Frames come in colour as well as in grey.
};

/// Decodes a few frames ahead on a thread of its own, into memory that a pipeline takes without a copy.
class Video {
 public:
  struct Frame {
    std::int64_t index = 0;
    double time_s = 0;
    Buffer<GreyImage> grey;
    Buffer<ColourImage> colour{};  ///< If the options ask for it.
  };

  /// A video file, an image, a TIFF stack, a folder of images, a glob, a pipe or a camera.
  Video(const Engine& engine, const std::filesystem::path& input, VideoOptions options = {});
  Video(Video&& other) noexcept;
  Video& operator=(Video&& other) noexcept;
  ~Video();

  [[nodiscard]] Size size() const;
  [[nodiscard]] double frame_rate() const;

  /// For input of more than 8 bits: the values that become the grey levels 0 and 255.
  [[nodiscard]] std::optional<std::pair<double, double>> value_range() const;

  /// All so far, such as about a damaged stretch.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Nothing after the last frame. The numbers of damaged frames are skipped.
  std::optional<Frame> next();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Writes H.264 to an .mp4, .mov or .mkv file. An odd last row or column is left off. The file appears
/// only with `close`.
class VideoWriter {
 public:
  /// `quality_crf` runs from 0, the best, to 51.
  VideoWriter(const std::filesystem::path& path, Size size, double frame_rate, int quality_crf = 20);
  VideoWriter(VideoWriter&& other) noexcept;
  VideoWriter& operator=(VideoWriter&& other) noexcept;
  ~VideoWriter();

  /// Without a time, frames follow each other at the frame rate.
  void write(ColourImage::ConstView frame, std::optional<double> time_s = {});
  void write(GreyImage::ConstView frame, std::optional<double> time_s = {});

  void close();

 private:
  struct Parts;
  Parts& open_parts();

  std::unique_ptr<Parts> parts_;
};

}  // namespace marey
