#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "marey/engine.hpp"

namespace marey {

/// Decodes a few frames ahead on a thread of its own, into memory that a pipeline takes without a copy.
class Video {
 public:
  struct Frame {
    std::int64_t index = 0;
    double time_s = 0;
    Buffer<Image<std::uint8_t>> grey;
  };

  /// A video file, an image, a TIFF stack, a folder of images, a glob, a pipe or a camera.
  Video(const Engine& engine, const std::filesystem::path& input);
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

}  // namespace marey
