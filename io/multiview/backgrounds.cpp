#include "io/multiview/backgrounds.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"

namespace marey::io {
namespace {

constexpr int max_samples = 9;

/// The frames, sorted at each pixel and in each channel.
std::vector<cv::Mat> sorted_frames(FrameSource& source, std::int64_t span) {
  const auto [width, height] = source.size();
  const std::int64_t length = std::min(source.expected_frames().value_or(max_samples), span);
  const std::int64_t step = std::max<std::int64_t>(length / max_samples, 1);
  std::vector<cv::Mat> sorted;
  cv::Mat lower;
  while (sorted.size() < max_samples) {
    const int slack_rows = pieces(block_slack, 3 * width);
    cv::Mat frame = cv::Mat(height + slack_rows, width, CV_8UC3).rowRange(0, height);
    source.seek(step * std::ssize(sorted));
    if (!source.read({}, as_view<Bgr>(frame))) break;
    for (cv::Mat& earlier : sorted) {
      cv::min(earlier, frame, lower);
      cv::max(earlier, frame, frame);
      std::swap(earlier, lower);
    }
    sorted.push_back(frame);
  }
  return sorted;
}

}  // namespace

void learn_background(FrameSource& source, std::int64_t span, ImageView<BackgroundPixel> background) {
  const auto sorted = sorted_frames(source, span);
  const std::size_t middle = sorted.size() / 2;
  const cv::Mat& median = sorted.at(middle);

  // Tolerate more at edges, which shake and ring, and where the interquartile range shows flicker.
  cv::Mat slack;
  cv::morphologyEx(median, slack, cv::MORPH_GRADIENT, cv::Mat());
  const std::size_t quarter = sorted.size() / 4;
  cv::addWeighted(slack, 0.15, sorted[middle + quarter] - sorted[middle - quarter], 0.5, 0, slack);
  std::vector<cv::Mat> slacks;
  cv::split(slack, slacks);
  const cv::Mat largest = cv::max(cv::max(slacks[0], slacks[1]), slacks[2]);
  cv::merge(std::vector{median, largest}, as_mat(background));
}

}  // namespace marey::io
