#include "io/multiview/mosaic.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"

namespace marey::io {

Mosaic::Mosaic(const Engine& engine, const Footage& footage, Sources pictures)
    : engine_(engine), footage_(footage), pictures_(std::move(pictures)) {
  const int count = static_cast<int>(pictures_.size());
  const Size first = pictures_.front()->size();
  const int rows = std::max(1, cvFloor(std::sqrt(0.6 * count * first.width / first.height) + 0.4));
  const int columns = pieces(count, rows);
  const int width = std::min(first.width, 2560 / columns);
  const int height = std::max(2, width * first.height / first.width);
  const cv::Size whole{columns * width, pieces(count, columns) * height};
  const int slack_rows = pieces(block_slack, whole.width);
  canvas_ = cv::Mat(whole.height + slack_rows, whole.width, CV_8UC3, cv::Scalar()).rowRange(0, whole.height);

  for (int view = 0; view < count; ++view) {
    const Camera& camera = footage.setup().cameras[view];
    const double scale = std::min(1.0 * width / camera.width, 1.0 * height / camera.height);
    const cv::Size size{std::max(1, cvFloor(scale * camera.width + 1e-6)),
                        std::max(1, cvFloor(scale * camera.height + 1e-6))};
    tiles_.push_back(
        {canvas_({{view % columns * width, view / columns * height}, size}), static_cast<float>(scale)});
  }
}

void Mosaic::show(std::int64_t frame) {
  if (!feed_) {
    pictures_ = footage_.in_step(std::move(pictures_));
    feed_.emplace(engine_, pictures_, FrameRange{.begin = frame, .keeps_lost = true},
                  static_cast<int>(pictures_.size()), false);
  }
  std::optional<Frames> frames = feed_->next();
  while (frames && frames->index < frame) frames = feed_->next();

  // Views may end before their silhouettes do.
  canvas_ = cv::Scalar();
  for (int view = 0; frames && view < std::ssize(tiles_); ++view) {
    cv::Mat& tile = tiles_[view].image;
    cv::resize(as_mat(frames->colour.view()[view]), tile, tile.size(), 0, 0, cv::INTER_AREA);
    tile *= 0.75;
  }
}

ImageView<const Bgr> Mosaic::captioned(const std::string& caption) {
  cv::putText(canvas_, caption, {10, 24}, cv::FONT_HERSHEY_SIMPLEX, 0.6, {255, 255, 255}, 1, cv::LINE_AA);
  return as_view<Bgr>(canvas_);
}

}  // namespace marey::io
