#include "engine/motion/drawing.hpp"

#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/camera_motion.h"
#include "engine/opencv_views.hpp"

namespace marey::motion {
namespace {

constexpr int fraction_bits = 4;

cv::Point fine(float x, float y) {
  return {cvRound(x * (1 << fraction_bits)), cvRound(y * (1 << fraction_bits))};
}

int line_width(Size image) { return std::max(1, std::min(image.width, image.height) / 500); }

void dot(cv::Mat& canvas, float x, float y, int radius, const cv::Scalar& colour) {
  cv::circle(canvas, fine(x, y), radius << fraction_bits, colour, cv::FILLED, cv::LINE_AA, fraction_bits);
}

using Trail = std::vector<std::pair<float, float>>;

void extend(Trail& path, std::size_t max_length, float x, float y) {
  if (path.size() == max_length) path.erase(path.begin());
  path.emplace_back(x, y);
}

void draw_path(cv::Mat& canvas, const Trail& path, const cv::Scalar& colour, int width) {
  std::vector<cv::Point> points;
  for (const auto& [x, y] : path) points.push_back(fine(x, y));
  cv::polylines(canvas, points, false, colour, width, cv::LINE_AA, fraction_bits);
}

cv::Scalar colour_of(int id) {
  static const std::array<cv::Scalar, 6> palette{
      {{80, 220, 255}, {255, 190, 60}, {120, 255, 120}, {230, 120, 255}, {60, 150, 255}, {255, 255, 120}}};
  return palette.at(id % palette.size());
}

const cv::Scalar green{90, 230, 90};
const cv::Scalar orange{30, 150, 255};

}  // namespace

void draw_corners(ImageView<Bgr> image, Corners::ConstView corners) {
  cv::Mat canvas = as_mat(image);
  for (const Corner& corner : corners) dot(canvas, corner.x, corner.y, line_width(image.size) + 1, green);
}

void Trails::draw(ImageView<Bgr> image, Tracks::ConstView alive) {
  constexpr std::size_t length = 8;
  cv::Mat canvas = as_mat(image);
  auto before = std::exchange(paths_, {});
  for (const Track& track : alive) {
    auto& path = paths_[track.id] = std::move(before[track.id]);
    extend(path, length, track.x, track.y);
    draw_path(canvas, path, colour_of(track.id), 1);
    dot(canvas, track.x, track.y, line_width(image.size), colour_of(track.id));
  }
}

std::optional<bool> follows_camera(const Track& track, const CameraMotion& camera, float inlier_px) {
  if (math::shows_motion(track) == 0) return std::nullopt;
  const auto expected =
      math::warp_point(camera.current_from_previous, track.x - track.dx, track.y - track.dy);
  return camera.status == camera_ok && std::hypot(expected.x - track.x, expected.y - track.y) < inlier_px;
}

void draw_flow(ImageView<Bgr> image, Tracks::ConstView tracks, const CameraMotion& camera, float inlier_px) {
  cv::Mat canvas = as_mat(image);
  for (const Track& track : tracks) {
    const auto follows = follows_camera(track, camera, inlier_px);
    if (!follows) continue;
    const cv::Scalar& colour = *follows ? green : orange;
    cv::line(canvas, fine(track.x - track.dx, track.y - track.dy), fine(track.x, track.y), colour, 1,
             cv::LINE_AA, fraction_bits);
    dot(canvas, track.x, track.y, 1, colour);
  }
}

void ObjectTrails::draw(ImageView<Bgr> image, MovingObjects::ConstView objects) {
  constexpr std::size_t length = 50;
  auto before = std::exchange(paths_, {});
  cv::Mat canvas = as_mat(image);
  const int width = line_width(image.size);
  for (const MovingObject& object : objects) {
    auto& path = paths_[object.id] = std::move(before[object.id]);
    if (object.frames_missing > 0) continue;
    const Region& box = object.region;
    extend(path, length, static_cast<float>(2 * box.x + box.width - 1) / 2,
           static_cast<float>(2 * box.y + box.height - 1) / 2);
    draw_path(canvas, path, colour_of(object.id), width);
    cv::rectangle(canvas, {box.x, box.y, box.width, box.height}, colour_of(object.id), width);
    cv::putText(canvas, std::to_string(object.id), {box.x, std::max(box.y - 4 * width, 12 * width)},
                cv::FONT_HERSHEY_SIMPLEX, 0.45 * width, colour_of(object.id), width, cv::LINE_AA);
  }
}

}  // namespace marey::motion
