#include "io/multiview/camera_fit.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "io/image_files.hpp"
#include "marey/data.hpp"

namespace marey::io {
namespace {

/// Encoders and sensors round a side to a multiple of 16 or 32, such as 1088 for 1080 or 736 for 720.
bool is_few_pixels_from(float side, int calibrated) {
  const auto whole = static_cast<float>(calibrated);
  return std::abs(side - whole) <= std::min(16.5F, 0.04F * whole);
}

struct SideRatios {
  SideRatios(const Camera& camera, Size size)
      : x(static_cast<float>(size.width) / static_cast<float>(camera.width)),
        y(static_cast<float>(size.height) / static_cast<float>(camera.height)) {}

  float x, y;
};

/// The scale at which the frames lack only a few pixels, or have only a few more.
std::optional<float> scale_of_cut_frames(const Camera& camera, Size size) {
  const SideRatios ratios(camera, size);
  // A scale is usually a simple fraction, such as a half or two thirds.
  const bool is_x_rounder =
      std::abs(std::remainder(24 * ratios.x, 1)) < std::abs(std::remainder(24 * ratios.y, 1));
  for (const float scale : {1.0F, is_x_rounder ? ratios.x : ratios.y}) {
    if (is_few_pixels_from(static_cast<float>(size.width) / scale, camera.width) &&
        is_few_pixels_from(static_cast<float>(size.height) / scale, camera.height))
      return scale;
  }
  return std::nullopt;
}

/// Whether the first frame has the black bars that shrinking the whole picture by `scale` would leave.
bool has_bars(const Camera& camera, const FrameSource& source, float scale) {
  const Size size = source.size();
  const float spare_x = static_cast<float>(size.width) - scale * static_cast<float>(camera.width);
  const float spare_y = static_cast<float>(size.height) - scale * static_cast<float>(camera.height);
  const int bar = cvFloor(std::max(spare_x, spare_y) / 2);
  const bool opens_again =
      std::filesystem::is_regular_file(source.name()) || !find_images(source.name()).empty();
  if (bar < 2 || 8 * bar > std::min(size.width, size.height) || !opens_again) return false;

  std::vector<std::uint8_t> pixels(size.area() + block_slack);
  if (!open_source(source.name())->read({pixels.data(), size}, {})) return false;
  cv::Mat frame(size.height, size.width, CV_8U, pixels.data());
  if (spare_x > spare_y) frame = frame.t();

  // The rows next to a bar's edge may be blurred.
  const auto is_bar = [&](int outer, int inner) {
    constexpr double black = 20;
    const double outside = cv::mean(frame.rowRange(outer, outer + bar - 1))[0];
    return outside < black && cv::mean(frame.rowRange(inner, inner + bar))[0] > 2 * outside + 10;
  };
  return is_bar(0, bar + 1) && is_bar(frame.rows - bar + 1, frame.rows - 2 * bar - 1);
}

}  // namespace

bool may_fit(const Camera& camera, Size size) {
  return resized(camera, size) || scale_of_cut_frames(camera, size);
}

std::optional<FittedCamera> fit_camera(const Camera& camera, const FrameSource& source) {
  const Size size = source.size();
  const auto scale = scale_of_cut_frames(camera, size);
  const bool keeps_a_side = size.width == camera.width || size.height == camera.height;
  if (const auto scaled = resized(camera, size); scaled && !(keeps_a_side && scale))
    return FittedCamera{*scaled, "the intrinsics are scaled"};
  if (!scale) return std::nullopt;

  const SideRatios ratios(camera, size);
  if (const float whole = std::min(ratios.x, ratios.y); whole != *scale && has_bars(camera, source, whole)) {
    return FittedCamera{reframed(camera, whole, size),
                        "it is assumed that the whole picture was scaled to fit between its black bars"};
  }
  return FittedCamera{
      reframed(camera, *scale, size),
      fmt::format("it is assumed that the picture was {}cropped or padded equally on both sides",
                  *scale != 1 ? "scaled, and " : "")};
}

}  // namespace marey::io
