#include "engine/flow/drawing.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/geometry/median.hpp"
#include "engine/opencv_views.hpp"
#include "marey/data.hpp"
#include "marey/parallel.hpp"

namespace marey::flow {
namespace {

/// A colour for each degree from the x axis towards y. Hues that the eye tells apart well get more degrees.
std::vector<cv::Vec3f> make_wheel() {
  const std::array<cv::Vec3f, 7> corners{
      {{0, 0, 255}, {0, 255, 255}, {0, 255, 0}, {255, 255, 0}, {255, 0, 0}, {255, 0, 255}, {0, 0, 255}}};
  constexpr std::array<float, 7> steps{0, 15, 21, 25, 36, 49, 55};
  std::vector<cv::Vec3f> wheel;
  for (std::size_t degree = 0, i = 0; degree <= 360; ++degree) {
    const float step = static_cast<float>(degree) * steps.back() / 360;
    if (step > steps.at(i + 1)) ++i;
    wheel.push_back(corners.at(i) + (corners.at(i + 1) - corners.at(i)) * (step - steps.at(i)) /
                                        (steps.at(i + 1) - steps.at(i)));
  }
  return wheel;
}

float typical_longest_px(ImageView<const FlowVector> flow) {
  std::vector<float> lengths;
  for (int y = 0; y < flow.size.height; y += 8) {
    for (int x = 0; x < flow.size.width; x += 8) lengths.push_back(std::hypot(flow(x, y).u, flow(x, y).v));
  }
  return std::max(quantile(lengths, 0.99), 1.0F);
}

}  // namespace

ImageView<const Bgr> FlowPainter::paint(ImageView<const FlowVector> flow, ImageView<const uchar> valid) {
  static const std::vector<cv::Vec3f> wheel = make_wheel();
  if (adapts_) full_px_ = std::lerp(full_px_, typical_longest_px(flow), pixels_.empty() ? 1.0F : 0.1F);
  pixels_.resize(flow.size.area() + block_slack);
  const ImageView<Bgr> picture{pixels_.data(), flow.size};
  parallel_for(flow.size.height, 16, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < flow.size.width; ++x) {
        const auto [u, v] = flow(x, y);
        const float saturation = std::min(std::sqrt(u * u + v * v) / full_px_, 1.0F);
        const cv::Vec3b colour =
            wheel.at(cvRound(cv::fastAtan2(v, u))) * saturation + cv::Vec3f::all(255 * (1 - saturation));
        picture(x, y) =
            valid.data == nullptr || valid(x, y) != 0 ? Bgr{colour[0], colour[1], colour[2]} : Bgr{};
      }
    }
  });
  return picture;
}

void draw_dense_flow(ImageView<Bgr> frame, ImageView<const Bgr> painted, ImageView<const FlowVector> flow) {
  cv::Mat canvas = as_mat(frame);
  cv::addWeighted(canvas, 0.55, as_mat(painted), 0.45, 0, canvas);
  constexpr int fraction_bits = 4;
  const int spacing = std::max(std::max(canvas.cols, canvas.rows) / 48, 16);
  for (int y = spacing / 2; y < canvas.rows; y += spacing) {
    for (int x = spacing / 2; x < canvas.cols; x += spacing) {
      const cv::Point2f from(cv::Point(x, y)), step(flow(x, y).u, flow(x, y).v);
      if (cv::norm(step) < 1) continue;
      cv::arrowedLine(canvas, from * (1 << fraction_bits), (from + step) * (1 << fraction_bits), {20, 20, 20},
                      1, cv::LINE_AA, fraction_bits, 0.3);
    }
  }
}

}  // namespace marey::flow
