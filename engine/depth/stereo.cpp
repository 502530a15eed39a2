#include "engine/depth/stereo.hpp"

#include <atomic>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"
#include "marey/parallel.hpp"

namespace marey {

int path_count(Aggregation aggregation) {
  return aggregation == Aggregation::window ? 0 : aggregation == Aggregation::four_paths ? 4 : 8;
}

StereoValues add_stereo(Graph& graph, const Value<GreyImage>& left, const Value<GreyImage>& right,
                        const StereoOptions& options) {
  const int paths = path_count(options.aggregation);
  const int side = options.window > 0              ? options.window
                   : paths == 0                    ? 9
                   : options.cost == CostKind::ncc ? 5
                                                   : 3;
  // Without paths, costs may use the range that their penalties would take.
  const StereoCost cost{static_cast<int>(options.cost),
                        std::max(side / 2, options.cost == CostKind::ncc ? 1 : 0), options.min_disparity,
                        paths == 0 ? 4 : 2};
  const VolumeSearch search{options.max_disparity - options.min_disparity + 1,
                            {paths, options.step_penalty, options.jump_penalty},
                            options.memory_mb};
  const auto [checked, confidence] =
      graph.add(CheckDisparity{options.min_disparity}, graph.add(MatchStereo{cost, search}, left, right));
  return {checked, graph.add(MedianDisparity{}, checked, left), confidence};
}

double confirmed_share(GreyImage::ConstView left, GreyImage::ConstView right,
                       ImageView<const float> disparity) {
  // Large images are compared at a coarser grain, at which noise and blur matter little.
  constexpr int radius = 6, pixels = (2 * radius + 1) * (2 * radius + 1);
  const int grain = 1 + std::max(left.size.width, left.size.height) / 400;
  std::array<cv::Mat, 2> smooth;
  for (cv::Mat& image : smooth) image.create(left.size.height, left.size.width, CV_8U);
  parallel_bands(left.size.height, 64, [&](int begin, int end) {
    // OpenCV blurs a band with the rows beyond it.
    for (const int i : {0, 1})
      cv::blur(as_mat(i == 0 ? left : right).rowRange(begin, end), smooth[i].rowRange(begin, end),
               {grain | 1, grain | 1});
  });
  const auto slope = [&](const cv::Mat& image, int x, int y) {
    const auto at = [&](int i, int j) {
      return image.at<uchar>(std::clamp(y + j * grain, 0, image.rows - 1),
                             std::clamp(x + i * grain, 0, image.cols - 1));
    };
    return cv::Point2d(at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1));
  };

  const int spacing = std::max(1, static_cast<int>(std::sqrt(static_cast<double>(left.size.area()) / 600)));
  std::atomic<int> textured = 0, confirmed = 0;
  const auto check_row = [&](int y) {
    for (int x = spacing / 2; x < left.size.width; x += spacing) {
      const int partner = x - static_cast<int>(std::lround(disparity(x, y)));
      double aa = 0, bb = 0, ab = 0;
      for (int j = -radius * grain; j <= radius * grain; j += grain) {
        for (int i = -radius * grain; i <= radius * grain; i += grain) {
          const cv::Point2d a = slope(smooth[0], x + i, y + j), b = slope(smooth[1], partner + i, y + j);
          aa += a.dot(a), bb += b.dot(b), ab += a.dot(b);
        }
      }
      if (aa < 8 * pixels) continue;
      ++textured;
      confirmed += ab > 0.7 * std::sqrt(aa * bb) ? 1 : 0;
    }
  };
  parallel_for(pieces(left.size.height - spacing / 2, spacing), 1, [&](int begin, int end) {
    for (int row = begin; row < end; ++row) check_row(spacing / 2 + row * spacing);
  });
  return static_cast<double>(confirmed) / std::max(textured.load(), 1);
}

}  // namespace marey
