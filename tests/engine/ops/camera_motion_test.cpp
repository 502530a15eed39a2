#include "engine/ops/camera_motion.hpp"

#include "engine/ops/difference.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

constexpr Size hd_frame{1920, 1080};
const cv::Matx33d turning{1.01, -0.02, 14, 0.018, 1.005, -23, 4e-6, -7e-6, 1};

cv::Point2d mapped(const cv::Matx33d& h, cv::Point2d p) {
  const cv::Vec3d q = h * cv::Vec3d{p.x, p.y, 1};
  return {q[0] / q[2], q[1] / q[2]};
}

/// Half follow the camera, with a little noise. The rest are on one large object, wild, or ended.
std::vector<Track> tracks_under(const cv::Matx33d& camera, int count) {
  cv::RNG random(2);
  std::vector<Track> tracks(count);
  for (int i = 0; i < count; ++i) {
    const cv::Point2f from{random.uniform(0.0F, 1919.0F), random.uniform(0.0F, 1079.0F)};
    cv::Point2f to = mapped(camera, from) + cv::Point2d{random.gaussian(0.1), random.gaussian(0.1)};
    if (i % 10 >= 7) to = from + cv::Point2f{60, 45};
    if (i % 10 == 6) to += cv::Point2f{random.uniform(9.0F, 90.0F), random.uniform(-90.0F, 90.0F)};
    tracks[i] = {to.x,
                 to.y,
                 to.x - from.x,
                 to.y - from.y,
                 i % 10 < 5 ? 0.8F : 2,
                 i,
                 i % 10 == 5 ? track_flat : track_ok,
                 1};
  }
  return tracks;
}

CameraMotion checked_fit(CameraModel model, const std::vector<Track>& tracks) {
  Graph graph;
  const auto camera = add_and_check(graph, ops::FitCameraMotion{hd_frame, model},
                                    graph.constant<Tracks>("tracks", {1001}, tracks));
  const Pending result = run_once(host_engine(), graph, {camera});
  return result.get(camera);
}

double worst_miss_px(const CameraMotion& found, const cv::Matx33d& truth) {
  double worst = 0;
  for (const cv::Point2d corner : {cv::Point2d{0, 0}, {1919, 0}, {0, 1079}, {1919, 1079}}) {
    worst = std::max(
        worst, cv::norm(mapped(cv::Matx33f(found.current_from_previous.h), corner) - mapped(truth, corner)));
  }
  return worst;
}

CameraMotion motion_of(const cv::Matx33d& h, float gain, int status = camera_ok) {
  CameraMotion camera{.gain = gain, .status = status};
  std::ranges::copy(cv::Matx33f(h).val, camera.current_from_previous.h);
  return camera;
}

cv::Mat checked_evidence(const cv::Mat& a, const cv::Mat& b, const CameraMotion& camera, int level) {
  Graph graph;
  const auto evidence = add_and_check(graph, ops::CompensatedDifference{level},
                                      graph.add(BuildPyramid{}, constant_image(graph, a)),
                                      graph.add(BuildPyramid{}, constant_image(graph, b)),
                                      graph.constant<Record<CameraMotion>>("camera", {}, camera));
  const Pending result = run_once(host_engine(), graph, {evidence});
  return as_mat(result.get(evidence)).clone();
}

}  // namespace

TEST_SUITE("motion-ops") {
  TEST_CASE("a homography is found among half outliers, with the exposure's change") {
    const CameraMotion camera = checked_fit(CameraModel::homography, tracks_under(turning, 1000));
    CHECK(camera.status == camera_ok);
    CHECK(camera.inliers == 500);
    CHECK(camera.gain == doctest::Approx(0.8));
    CHECK(worst_miss_px(camera, turning) < 0.1);
  }

  TEST_CASE("the dominant vector is the one that most tracks share, not their mean") {
    const cv::Matx33d panning{1, 0, -7.3, 0, 1, 2.6, 0, 0, 1};
    const CameraMotion camera = checked_fit(CameraModel::dominant, tracks_under(panning, 333));
    CHECK(camera.status == camera_ok);
    CHECK(worst_miss_px(camera, panning) < 0.03);
  }

  TEST_CASE("with too few tracks the camera is unknown, and the identity") {
    for (const int count : {0, 1, 5}) {
      const CameraMotion camera = checked_fit(CameraModel::homography, tracks_under(turning, count));
      CHECK(camera.status == camera_unknown);
      CHECK(worst_miss_px(camera, cv::Matx33d::eye()) == 0);
    }
  }

  TEST_CASE("the difference agrees") {
    for (const Size size : awkward_sizes)
      checked_evidence(texture(size, 1), texture(size, 2),
                       motion_of({1.001, 0.002, 1.3, 0, 1, -0.7, 0, 0, 1}, 1.1F), 0);
  }

  TEST_CASE("the difference shows an object, and neither the camera's motion nor its exposure") {
    const cv::Mat first = texture({640, 480});
    cv::Mat second = warped(first, turning) * 0.8;
    second({300, 200, 40, 40}) = 255;
    cv::Mat evidence = checked_evidence(first, second, motion_of(turning, 0.8F), 1);
    CHECK(cv::mean(evidence({152, 102, 16, 16}))[0] > 200);
    evidence({146, 96, 28, 28}) = 0;
    CHECK(cv::countNonZero(evidence > 16) < 30);
    CHECK(cv::countNonZero(checked_evidence(first, second, motion_of(turning, 0.8F, camera_unknown), 1)) ==
          0);
  }
}

}  // namespace marey::test
