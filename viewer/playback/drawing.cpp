#include "viewer/playback/drawing.hpp"

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "cl_kernels/records/segmentation.h"
#include "io/image_files.hpp"
#include "io/point_list.hpp"
#include "io/scribbles.hpp"

namespace marey::viewer {
namespace {

/// A changed copy. A missing image counts as all `blank`.
cv::Mat painted(const cv::Mat& before, Size size, int blank, const Stroke& stroke, int value) {
  cv::Mat image =
      before.empty() ? cv::Mat(size.height, size.width, CV_8U, cv::Scalar(blank)) : before.clone();
  if (stroke.radius_px == 0) {
    image(stroke.rectangle(size)) = value;
    return image;
  }
  std::vector<cv::Point> line;
  for (const auto [x, y] : stroke.points) line.emplace_back(cv::Point2f(x, y));
  line.push_back(line.back());
  cv::polylines(image, line, false, value, std::max(static_cast<int>(std::lround(2 * stroke.radius_px)), 1));
  return image;
}

cv::Mat read_of_size(const Path& path, int mode, Size size) {
  cv::Mat image = io::read_image(path, mode);
  if (image.cols != size.width || image.rows != size.height)
    throw io::file_error(path, "it has another size than the picture, so it cannot be drawn on");
  return image;
}

}  // namespace

cv::Rect Stroke::rectangle(Size picture) const {
  const auto corner = [](PixelPoint point) {
    return cv::Point(static_cast<int>(std::ceil(point.x)), static_cast<int>(std::ceil(point.y)));
  };
  return cv::Rect(corner(points.front()), corner(points.back())) &
         cv::Rect(0, 0, picture.width, picture.height);
}

void Drawing::read(const Raster::Plane& picture) {
  const Parameter& row = *row_;
  if (row.words().empty()) return;
  const std::string word = row.words().front();
  if (row.has(Parameter::box)) {
    box = io::parse_box(word, size_);
  } else if (row.has(Parameter::points)) {
    for (const auto& [x, y] : io::read_point_list(word, size_).points)
      points.push_back({static_cast<float>(x), static_cast<float>(y)});
  } else if (row.has(Parameter::region_mask)) {
    mask = read_of_size(word, cv::IMREAD_GRAYSCALE | cv::IMREAD_ANYDEPTH, size_) > 0;
  } else {
    const cv::Mat image(size_.height, size_.width, CV_8UC3, const_cast<void*>(picture.data));
    const cv::Mat marks = io::marks_of_scribbles(word, read_of_size(word, cv::IMREAD_COLOR, size_), image);
    mask = marks == hint_object;
    background = marks == hint_background;
  }
}

void Drawing::draw(const Stroke& stroke, Ink ink) {
  if (row_->has(Parameter::box)) {
    box = stroke.rectangle(size_);
  } else if (row_->has(Parameter::points)) {
    const PixelPoint end = stroke.points.back();
    const auto is_near = [&](PixelPoint point) {
      return std::hypot(point.x - end.x, point.y - end.y) <= stroke.radius_px;
    };
    const bool is_inside =
        cv::Rect2f(0, 0, static_cast<float>(size_.width - 1), static_cast<float>(size_.height - 1))
            .contains({end.x, end.y});
    if (std::erase_if(points, is_near) == 0 && is_inside) points.push_back(end);
  } else if (row_->has(Parameter::region_mask)) {
    mask = painted(mask, size_, ink == Ink::add ? 0 : 255, stroke, ink == Ink::add ? 255 : 0);
  } else {
    mask = painted(mask, size_, 0, stroke, ink == Ink::add ? 255 : 0);
    background = painted(background, size_, 0, stroke, ink == Ink::background ? 255 : 0);
  }
}

void Drawing::clear() {
  mask = background = cv::Mat();
  points.clear();
  box = {};
}

bool Drawing::lacks_object() const { return !background.empty() && cv::countNonZero(mask) == 0; }

void Drawing::apply_to(Setup& setup) const {
  if (!box.empty())
    return setup.set(row_->name, {fmt::format("{},{},{},{}", box.x, box.y, box.width, box.height)});
  if (!points.empty()) {
    std::string text = "x,y\n";
    for (const auto [x, y] : points) text += fmt::format("{:.2f},{:.2f}\n", x, y);
    return setup.set_draft(row_->name, ".csv", text);
  }
  if (mask.empty() || lacks_object()) return setup.set(row_->name, {});
  cv::Mat image = mask;
  if (!background.empty())
    cv::merge(std::vector<cv::Mat>{cv::Mat::zeros(mask.size(), CV_8U), mask, background}, image);
  setup.set_draft(row_->name, ".png", io::encode_image("drawing.png", image));
}

}  // namespace marey::viewer
