#include "engine/multiview/mesh_drawing.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/limits.hpp"

namespace marey::multiview {

std::vector<std::vector<cv::Point>> outline_of(const Mesh& mesh, const Camera& camera, float scale) {
  constexpr int fraction_bits = 4;
  std::vector<std::optional<cv::Point>> pixels;
  for (const Vec3& vertex : mesh.vertices) {
    const auto p = project(camera, vertex);
    const bool is_near = p && std::abs(p->x) + std::abs(p->y) < 4 * max_image_side;
    pixels.push_back(is_near
                         ? std::optional<cv::Point>(cv::Point2f{p->x, p->y} * scale * (1 << fraction_bits))
                         : std::nullopt);
  }
  cv::Mat mask = cv::Mat::zeros(cv::Size(cv::Size2f(cv::Size(camera.width, camera.height)) * scale), CV_8U);
  for (const auto& [a, b, c] : mesh.triangles) {
    if (pixels[a] && pixels[b] && pixels[c])
      cv::fillConvexPoly(mask, std::array{*pixels[a], *pixels[b], *pixels[c]}, 255, cv::LINE_8,
                         fraction_bits);
  }
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  return contours;
}

void draw_outline(cv::Mat picture, float scale, const Camera& camera, const Mesh& mesh) {
  cv::drawContours(picture, outline_of(mesh, camera, scale), -1, {70, 255, 70}, 1, cv::LINE_AA);
}

}  // namespace marey::multiview
