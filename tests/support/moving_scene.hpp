#pragma once

#include "tests/support/pictures.hpp"

namespace marey::test {

/// A camera that pans over texture by `pan` a frame, while a patch crosses its view.
struct MovingScene {
  static constexpr Size size{240, 180};
  cv::Point pan{3, -1};

  [[nodiscard]] static cv::Rect patch_at(int frame) { return {40 + 6 * frame, 70, 44, 36}; }

  [[nodiscard]] cv::Mat frame_at(int frame) const {
    cv::Mat image = world(cv::Rect(40, 40, size.width, size.height) + pan * frame).clone();
    patch.copyTo(image(patch_at(frame)));
    return image;
  }

  cv::Mat world = texture({360, 260});
  cv::Mat patch = texture({44, 36}, 7) * 2 - 128;
};

}  // namespace marey::test
