// All views of a frame in one picture, to draw results on.
#pragma once

#include <opencv2/core/mat.hpp>

#include "io/multiview/footage.hpp"

namespace marey::io {

class Mosaic {
 public:
  /// `pictures` are other recordings of the footage's cameras, at any scale.
  Mosaic(const Engine& engine, const Footage& footage, Sources pictures);

  [[nodiscard]] Size size() const { return {canvas_.cols, canvas_.rows}; }

  /// Shows this frame, dimmed so that lines stand out on white too. The first call takes the footage's
  /// lags, and later calls must not go backwards.
  void show(std::int64_t frame);

  /// One view's part of the picture, and its scale relative to that view's camera.
  struct Tile {
    cv::Mat image;
    float scale;
  };
  [[nodiscard]] const std::vector<Tile>& tiles() const { return tiles_; }

  /// Valid until the next `show`.
  ImageView<const Bgr> captioned(const std::string& caption);

 private:
  const Engine& engine_;
  const Footage& footage_;
  Sources pictures_;
  std::optional<FrameFeed> feed_;
  cv::Mat canvas_;
  std::vector<Tile> tiles_;
};

}  // namespace marey::io
