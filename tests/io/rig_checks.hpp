// Holds a rig's cameras to OpenCV's projection, or to another rig.
#pragma once

#include <opencv2/calib3d.hpp>

#include "engine/geometry/rig.hpp"
#include "io/rigs/rig_file.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

using Names = std::vector<std::string>;
using Paths = std::vector<Path>;

/// A camera's numbers as OpenCV takes them.
struct Reference {
  cv::Matx33d matrix{500, 0, 320, 0, 510, 240, 0, 0, 1};
  std::vector<double> distortion{-0.1, 0.01, 0.002, -0.001, 0.03};
  cv::Vec3d rotation{0.1, 0.2, 0.3};
  cv::Vec3d translation{1, 2, 3};
  bool fisheye = false;

  [[nodiscard]] cv::Matx33d turn() const {
    cv::Matx33d turn;
    cv::Rodrigues(rotation, turn);
    return turn;
  }
};

/// In pixels, between our projection and OpenCV's.
inline double gap(const Camera& camera, const Reference& reference) {
  const auto& [matrix, distortion, rotation, translation, fisheye] = reference;
  std::vector<cv::Point3d> points;
  for (const cv::Vec3d& ray : {cv::Vec3d{0, 0, 1}, {0.3, 0.2, 1}, {-0.25, 0.35, 1.2}}) {
    points.emplace_back(reference.turn().t() * (ray * (1 + cv::norm(translation)) - translation));
  }
  std::vector<cv::Point2d> expected;
  fisheye ? cv::fisheye::projectPoints(points, expected, rotation, translation, matrix, distortion)
          : cv::projectPoints(points, rotation, translation, matrix, distortion, expected);
  double sum = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const cv::Point3f p = points[i];
    const math::Pixel pixel = math::pixel_of(&camera, math::camera_point(&camera, {p.x, p.y, p.z}));
    sum += cv::norm(cv::Point2d(pixel.x, pixel.y) - expected[i]);
  }
  return sum / 3;
}

constexpr double rounding_px = 0.002;

inline void check_same(const Rig& rig, const Rig& expected, double length_factor = 1,
                       double rotation_tolerance = 3e-7) {
  REQUIRE(rig.cameras.size() == expected.cameras.size());
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    const Camera& a = rig.cameras[i];
    const Camera& b = expected.cameras[i];
    using Lens = cv::Vec<float, 5>;
    using Distortion = cv::Vec<float, 8>;
    CHECK((Lens(a.fx, a.fy, a.cx, a.cy, a.skew) == Lens(b.fx, b.fy, b.cx, b.cy, b.skew)));
    CHECK((Distortion(a.distortion) == Distortion(b.distortion)));
    CHECK(a.fisheye == b.fisheye);
    CHECK(cv::norm(cv::Matx33f(a.rotation) - cv::Matx33f(b.rotation), cv::NORM_INF) < rotation_tolerance);
    const cv::Vec3f translation(b.translation);
    CHECK(cv::norm(cv::Vec3f(a.translation) * length_factor - translation) <= 2e-7 * cv::norm(translation));
  }
}

inline Rig rig_in(const std::string& name, const std::string& text) {
  return read_rig(Folder().write(name, text));
}

inline std::string fault_in(const std::string& name, const std::string& text) {
  const Folder folder;
  return error_of([&] { read_rig(folder.write(name, text)); });
}

/// With the first `old` replaced.
inline std::string with(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

inline std::string with_all(const std::string& text, char old, const std::string& replacement) {
  std::string result;
  for (const char c : text) result += c == old ? replacement : std::string(1, c);
  return result;
}

/// With a byte order mark, Windows' line ends, trailing spaces and blank lines.
inline std::string as_people_save(const std::string& text) {
  return "\xEF\xBB\xBF\r\n" + with_all(text, '\n', "  \r\n\r\n");
}

}  // namespace marey::test
