#include "engine/ops/camera_motion.hpp"

#include "engine/ops/scene_area.hpp"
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

/// Tracks on a grid within `area`, which step as `camera` says.
void add_tracks_in(std::vector<Track>& tracks, cv::Rect area, int spacing, const cv::Matx33d& camera) {
  cv::RNG random(3);
  for (int y = area.y; y < area.br().y; y += spacing) {
    for (int x = area.x; x < area.br().x; x += spacing) {
      const cv::Point2f to =
          mapped(camera, cv::Point(x, y)) + cv::Point2d{random.gaussian(0.1), random.gaussian(0.1)};
      tracks.push_back(
          {to.x, to.y, to.x - static_cast<float>(x), to.y - static_cast<float>(y), 0.8F, 0, track_ok, 1});
    }
  }
}

cv::Matx33d panning_by(double x, double y) { return {1, 0, x, 0, 1, y, 0, 0, 1}; }

/// Fits one frame after another. The frames are plain, and a fifth darker each time, unless a `cut` makes
/// them unlike.
struct CheckedFits {
  CameraMotion next(const std::vector<Track>& tracks, CameraModel model = CameraModel::homography,
                    bool cut = false) {
    Graph graph;
    const auto plain = [&](int grey) {
      return graph.add(BuildPyramid{},
                       constant_image(graph, cv::Mat(hd_frame.height, hd_frame.width, CV_8U, grey)));
    };
    const auto [camera, next_history] = add_and_check(
        graph, ops::FitCameraMotion{model}, graph.constant<Tracks>("tracks", {3001}, tracks), plain(100),
        plain(cut ? 200 : 80), graph.constant<Record<int>>("tiles", {}, int{camera_tiles}),
        graph.constant<Record<CameraHistory>>("history", {}, history));
    const Pending result = run_once(host_engine(), graph, {camera, next_history});
    history = result.get(next_history);
    return result.get(camera);
  }

  CameraHistory history{};
};

CameraMotion checked_fit(CameraModel model, const std::vector<Track>& tracks) {
  return CheckedFits().next(tracks, model);
}

double worst_miss_px(const CameraMotion& found, const cv::Matx33d& truth) {
  double worst = 0;
  for (const cv::Point2d corner : {cv::Point2d{0, 0}, {1919, 0}, {0, 1079}, {1919, 1079}}) {
    worst = std::max(
        worst, cv::norm(mapped(cv::Matx33f(found.current_from_previous.h), corner) - mapped(truth, corner)));
  }
  return worst;
}

}  // namespace

TEST_SUITE("motion-ops") {
  TEST_CASE("the scene's area is a mask that leaves a third of the picture, and else all of it") {
    for (const Size size : awkward_sizes) {
      for (const int level : {60, 200}) {
        Graph graph;
        add_and_check(graph, ops::FindSceneArea{}, constant_image(graph, texture(size) > level));
      }
    }
    for (const auto& [columns, tiles] : {std::pair{50, 256}, {60, 96}}) {
      cv::Mat mask = cv::Mat::zeros(90, 160, CV_8U);
      mask.colRange(0, columns) = 1;
      Graph graph;
      const auto [area, area_tiles] = add_and_check(graph, ops::FindSceneArea{}, constant_image(graph, mask));
      const Pending result = run_once(host_engine(), graph, {area, area_tiles});
      CHECK(result.get(area_tiles) == tiles);
      CHECK(cv::countNonZero(as_mat(result.get(area))) == 160 * 90 * tiles / 256);
    }
  }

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

  TEST_CASE("a pan is given as a pure shift, and a zoom with no perspective") {
    for (const cv::Matx33d& truth :
         {panning_by(-7.3, 2.6), cv::Matx33d(1.01, -0.02, 3, 0.02, 1.01, 5, 0, 0, 1)}) {
      std::vector<Track> tracks;
      add_tracks_in(tracks, {20, 20, 1880, 1040}, 60, truth);
      const CameraMotion camera = checked_fit(CameraModel::homography, tracks);
      const float* h = camera.current_from_previous.h;
      CHECK(worst_miss_px(camera, truth) < 0.05);
      CHECK(std::abs(h[6]) + std::abs(h[7]) < 1e-12);
      CHECK(std::abs(h[0] - h[4]) + std::abs(h[1] + h[3]) < 1e-6);
      CHECK((h[0] == 1) == (truth(0, 0) == 1));
    }
  }

  TEST_CASE("an object with five times the background's corners is not the camera, however slow") {
    for (const double speed : {25.0, 1.0}) {
      std::vector<Track> tracks;
      for (const cv::Rect& around : {cv::Rect(20, 20, 1880, 260), {20, 280, 600, 780}, {1400, 280, 500, 780}})
        add_tracks_in(tracks, around, 60, panning_by(3, 0));
      add_tracks_in(tracks, {620, 280, 780, 780}, 17, panning_by(3 + speed, 0));
      CHECK(worst_miss_px(checked_fit(CameraModel::homography, tracks), panning_by(3, 0)) < 0.1);
    }
  }

  TEST_CASE("the camera holds its course while something near comes to cover most of the image") {
    CheckedFits fits;
    for (const int covered : {200, 500, 800, 1000, 1200}) {
      CAPTURE(covered);
      std::vector<Track> tracks;
      add_tracks_in(tracks, {20, 20, covered, 1040}, 30, panning_by(40, 0));
      add_tracks_in(tracks, {20 + covered, 20, 1880 - covered, 1040}, 60, panning_by(-4, 1));
      CHECK(worst_miss_px(fits.next(tracks), panning_by(-4, 1)) < 0.1);
    }
  }

  TEST_CASE("the only texture in a plain image is an object, unless the camera was already moving that way") {
    std::vector<Track> patch, everywhere;
    add_tracks_in(patch, {600, 300, 400, 400}, 20, panning_by(6, 0));
    add_tracks_in(everywhere, {20, 20, 1880, 1040}, 60, panning_by(6, 0));
    CheckedFits fits;
    const CameraMotion camera = fits.next(patch);
    CHECK(camera.status == camera_fixed);
    CHECK(worst_miss_px(camera, cv::Matx33d::eye()) == 0);
    fits.next(everywhere);
    CHECK(worst_miss_px(fits.next(patch), panning_by(6, 0)) < 0.2);
  }

  TEST_CASE("a line of text that outlasts a cut does not make the camera known") {
    std::vector<Track> text;
    add_tracks_in(text, {20, 20, 1800, 40}, 20, panning_by(0, 0));
    CHECK(CheckedFits().next(text).status == camera_ok);
    CHECK(CheckedFits().next(text, CameraModel::homography, true).status == camera_unknown);
  }
}

}  // namespace marey::test
