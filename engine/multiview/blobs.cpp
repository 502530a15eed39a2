#include "engine/multiview/blobs.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"

namespace marey::multiview {
namespace {

constexpr std::size_t max_blobs = 3;

struct Component {
  cv::Moments moments;
  std::vector<cv::Point> outline;

  /// Whether a nearby piece is part of this one. Silhouettes split where clothing matches the background.
  [[nodiscard]] bool includes(const Component& smaller) const {
    const cv::Rect box = cv::boundingRect(outline);
    const int gap = std::max(box.width, box.height) / 10;
    const cv::Rect reach = box - cv::Point{gap, gap} + cv::Size{2 * gap, 2 * gap};
    return smaller.moments.m00 > 0.03 * moments.m00 && !(reach & cv::boundingRect(smaller.outline)).empty();
  }

  void merge(const Component& other) {
    const cv::Moments &a = moments, &b = other.moments;
    moments = {a.m00 + b.m00, a.m10 + b.m10, a.m01 + b.m01, a.m20 + b.m20, 0, a.m02 + b.m02, 0, 0, 0, 0};
    outline.insert(outline.end(), other.outline.begin(), other.outline.end());
  }

  [[nodiscard]] Blob blob() const {
    const cv::Moments& m = moments;
    Blob blob{static_cast<float>(m.m00),
              static_cast<float>(m.m10 / m.m00),
              static_cast<float>(m.m01 / m.m00),
              static_cast<float>(std::sqrt((m.mu20 + m.mu02) / m.m00)),
              {}};
    std::vector<cv::Point> hull;
    cv::convexHull(outline, hull);
    for (const cv::Point2f corner : hull) blob.hull.push_back({corner.x, corner.y});
    return blob;
  }
};

}  // namespace

Blobs find_blobs(ImageView<const std::uint8_t> silhouette) {
  const cv::Mat mask = as_mat(silhouette) > 127;
  const auto pixels = static_cast<double>(mask.total());
  if (cv::countNonZero(mask) > 0.9 * pixels) return {};
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(mask, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);

  std::vector<Component> components;
  for (auto& outline : outlines) {
    if (cv::contourArea(outline) > 1e-4 * pixels)
      components.push_back({cv::moments(outline), std::move(outline)});
  }
  const auto by_area = [](const Component& component) { return -component.moments.m00; };
  std::ranges::sort(components, {}, by_area);
  std::vector<Component> merged;
  for (const Component& component : components) {
    const auto owner =
        std::ranges::find_if(merged, [&](const Component& whole) { return whole.includes(component); });
    if (owner != merged.end()) {
      owner->merge(component);
    } else {
      merged.push_back(component);
    }
  }
  std::ranges::sort(merged, {}, by_area);

  Blobs blobs;
  for (const Component& whole : merged) {
    if (blobs.size() == max_blobs ||
        whole.moments.m00 < std::max(8e-4 * pixels, 0.08 * merged[0].moments.m00))
      break;
    blobs.push_back(whole.blob());
  }
  return blobs;
}

}  // namespace marey::multiview
