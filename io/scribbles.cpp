#include "io/scribbles.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>
#include <regex>

#include "cl_kernels/records/segmentation.h"

namespace marey::io {

cv::Rect parse_box(const std::string& text, Size image) {
  static const std::regex four(
      R"([\s(\[]*(-?\d{1,6})[,\s]+(-?\d{1,6})[,\s]+(\d{1,6})[,\s]+(\d{1,6})[\s)\]]*)");
  std::smatch numbers;
  if (!std::regex_match(text, numbers, four))
    throw UsageError(fmt::format("--box takes four whole numbers of pixels, as X,Y,W,H, and not '{}'", text));
  const cv::Rect box =
      cv::Rect(std::stoi(numbers[1]), std::stoi(numbers[2]), std::stoi(numbers[3]), std::stoi(numbers[4])) &
      cv::Rect(0, 0, image.width, image.height);
  if (box.empty())
    throw UsageError(
        fmt::format("--box {} holds no pixel of the image, which is {}x{}", text, image.width, image.height));
  return box;
}

cv::Mat marks_of_scribbles(const Path& name, const cv::Mat& scribbles, const cv::Mat& image) {
  const auto within = [](const cv::Mat& colours, const cv::Scalar& low, const cv::Scalar& high) {
    cv::Mat inside;
    cv::inRange(colours, low, high, inside);
    return inside;
  };
  cv::Mat change;
  cv::absdiff(scribbles, image, change);
  const cv::Mat unchanged = within(change, {0, 0, 0}, {24, 24, 24});

  // A copy of a dark image is mostly black too, but it shows what is lit in that image.
  const cv::Mat black = within(scribbles, {0, 0, 0}, {4, 4, 4}),
                lit = ~within(image, {0, 0, 0}, {32, 32, 32});
  const bool is_on_black = 2 * cv::countNonZero(black) > black.rows * black.cols &&
                           cv::countNonZero(lit & black) >= cv::countNonZero(lit & unchanged);

  // A stroke has one channel well above the others, as the greens, reds and blues of paint programs do.
  std::array<cv::Mat, 3> channels;
  cv::split(scribbles, channels);
  const auto stroke = [&](int own) {
    const cv::Mat is_pure = channels[own] - cv::max(channels[(own + 1) % 3], channels[(own + 2) % 3]) > 90;
    return is_on_black ? is_pure : cv::Mat(is_pure & ~unchanged);
  };
  cv::Mat marks(scribbles.size(), CV_8U, cv::Scalar(hint_unknown));
  marks.setTo(hint_background, stroke(0) | stroke(2));
  marks.setTo(hint_object, stroke(1));
  if (is_on_black) marks.setTo(hint_object, within(scribbles, {200, 200, 200}, {255, 255, 255}));

  const std::string how = "draw on the object in green, and on the background in red or blue";
  const int marked = cv::countNonZero(marks != hint_unknown);
  if (is_on_black && 4 * cv::countNonZero(within(scribbles, {100, 100, 100}, {160, 160, 160})) > marked)
    throw file_error(name, "it has grey strokes, which mean nothing; " + how);
  if (cv::countNonZero(marks == hint_object) == 0)
    throw file_error(name, "no stroke marks the object; " + how);
  return marks;
}

}  // namespace marey::io
