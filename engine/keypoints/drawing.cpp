#include "engine/keypoints/drawing.hpp"

#include <opencv2/imgproc.hpp>

namespace marey::keypoints {

void draw_pose(cv::Mat picture, float scale, const Pose2D& pose, int number) {
  constexpr int fraction_bits = 4;
  const int thickness = 1 + std::min(picture.cols, picture.rows) / 500;
  const auto place_of = [&](int keypoint) {
    return cv::Point(cv::Point2f{pose[keypoint].at.x, pose[keypoint].at.y} * scale * (1 << fraction_bits));
  };
  const auto colour_of = [](int keypoint) {
    return keypoint < opposite[keypoint]   ? cv::Scalar(30, 130, 255)
           : keypoint > opposite[keypoint] ? cv::Scalar(255, 150, 40)
                                           : cv::Scalar(90, 230, 255);
  };
  const auto shows = [&](int keypoint) { return pose[keypoint].confidence >= min_confidence; };
  for (const Link& link : links) {
    if (shows(link.from) && shows(link.to))
      cv::line(picture, place_of(link.from), place_of(link.to), colour_of(link.from), thickness, cv::LINE_AA,
               fraction_bits);
  }
  for (int i = 0; i < keypoint_count; ++i) {
    if (shows(i))
      cv::circle(picture, place_of(i), (1 + thickness) << fraction_bits, colour_of(i), cv::FILLED,
                 cv::LINE_AA, fraction_bits);
  }
  if (shows(left_hip) && shows(right_hip)) {
    cv::putText(picture, std::to_string(number),
                (place_of(left_hip) + place_of(right_hip)) / (2 << fraction_bits), cv::FONT_HERSHEY_SIMPLEX,
                0.5 * thickness, {255, 255, 255}, thickness, cv::LINE_AA);
  }
}

}  // namespace marey::keypoints
