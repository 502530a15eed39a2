#include "marey/motion.hpp"

#include "tests/support/moving_scene.hpp"

namespace marey::test {
namespace {

struct Motion {
  Motion(const Engine& engine, Size size, CameraModel camera)
      : values(add_motion(graph, graph.input<GreyImage>("frame", size),
                          {.camera = {.model = camera, .detector = {{.most = 300}}}})),
        pipeline(engine.compile(graph, {values.camera, values.mask, values.objects})) {}

  Pending step(const cv::Mat& frame) { return pipeline.submit(as_view(frame)); }

  Graph graph;
  MotionValues values;
  Pipeline pipeline;
};

Engine dop_engine() { return Engine(on_test_device(Placement::dop)); }

}  // namespace

TEST_SUITE("motion") {
  TEST_CASE("a crossing patch is one lasting object, under each camera model and placement") {
    for (const Engine& engine : {host_engine(), device_engine(), dop_engine()}) {
      for (const CameraModel model : {CameraModel::homography, CameraModel::dominant, CameraModel::fixed}) {
        const MovingScene scene{model == CameraModel::fixed ? cv::Point{} : cv::Point{3, -1}};
        Motion motion(engine, MovingScene::size, model);
        const Pending first = motion.step(scene.frame_at(0));
        CHECK(first.get(motion.values.camera).status == camera_unknown);
        CHECK(cv::countNonZero(as_mat(first.get(motion.values.mask))) == 0);

        for (int frame = 1; frame < 8; ++frame) {
          const Pending result = motion.step(scene.frame_at(frame));
          const float* h = result.get(motion.values.camera).current_from_previous.h;
          CHECK(std::hypot(h[2] + static_cast<float>(scene.pan.x), h[5] + static_cast<float>(scene.pan.y)) <
                0.2);
          REQUIRE(result.get(motion.values.objects).size() == 1);
          const MovingObject object = result.get(motion.values.objects)[0];
          const cv::Rect box{object.region.x, object.region.y, object.region.width, object.region.height};
          CHECK(object.id == 0);
          CHECK((box & MovingScene::patch_at(frame)).area() >
                0.7 * (box | MovingScene::patch_at(frame)).area());
          CHECK(cv::countNonZero(as_mat(result.get(motion.values.mask))) == object.region.area);
        }
      }
    }
  }

  TEST_CASE("a black frame leaves the camera unknown and no motion, and tracking resumes") {
    const MovingScene scene;
    for (const Engine* engine : both_engines()) {
      Motion motion(*engine, MovingScene::size, CameraModel::homography);
      std::string statuses;
      for (int frame = 0; frame < 7; ++frame) {
        const Pending result = motion.step(scene.frame_at(frame) * (frame == 3 ? 0 : 1));
        const bool is_known = result.get(motion.values.camera).status == camera_ok;
        statuses += is_known ? 'k' : '?';
        CHECK((cv::countNonZero(as_mat(result.get(motion.values.mask))) > 0) == is_known);
      }
      CHECK(statuses == "?kk??kk");
    }
  }

  TEST_CASE("still frames of any size show no motion") {
    for (const Engine* engine : both_engines()) {
      for (const Size size : awkward_sizes) {
        Motion motion(*engine, size, CameraModel::homography);
        motion.step(texture(size));
        const Pending result = motion.step(texture(size));
        CHECK(result.get(motion.values.mask).size == size);
        CHECK(result.get(motion.values.objects).empty());
      }
    }
  }

  TEST_CASE("restoring a snapshot replays the same bytes") {
    const MovingScene scene;
    for (const Engine* engine : both_engines()) {
      Motion motion(*engine, MovingScene::size, CameraModel::homography);
      for (int frame = 0; frame < 3; ++frame) motion.step(scene.frame_at(frame));
      const Snapshot snapshot = motion.pipeline.save();
      const Pending once = motion.step(scene.frame_at(3));
      motion.step(scene.frame_at(9));
      motion.pipeline.restore(snapshot);
      const Pending again = motion.step(scene.frame_at(3));
      CHECK(std::ranges::equal(once.get(motion.values.camera).current_from_previous.h,
                               again.get(motion.values.camera).current_from_previous.h));
      CHECK(cv::norm(as_mat(once.get(motion.values.mask)), as_mat(again.get(motion.values.mask))) == 0);
    }
  }

  TEST_CASE("tracks follow their points, never reuse an id, and are refilled") {
    const MovingScene scene;
    for (const Engine* engine : both_engines()) {
      Graph graph;
      const auto frame = graph.input<GreyImage>("frame", MovingScene::size);
      const auto alive =
          add_tracks(graph, graph.add(BuildPyramid{}, frame), add_corners(graph, frame, {}), 200, {}, 5)
              .alive;
      Pipeline pipeline = engine->compile(graph, {alive});
      std::map<int, cv::Point2f> in_world;
      double lasting = 0;
      double true_to_start = 0;
      for (int i = 0; i < 10; ++i) {
        const Pending result = pipeline.submit(as_view(scene.frame_at(i)));
        CHECK(result.get(alive).size() == 200);
        for (const Track& track : result.get(alive)) {
          const cv::Point2f place = cv::Point2f{track.x, track.y} + cv::Point2f(scene.pan * i);
          CHECK(in_world.emplace(track.id, place).second == (track.age == 0));
          lasting += track.age == 9 ? 1 : 0;
          true_to_start += track.age == 9 && cv::norm(in_world[track.id] - place) < 0.3 ? 1 : 0;
        }
      }
      CHECK(in_world.size() > 210);
      CHECK(true_to_start > 60);
      CHECK(true_to_start > 0.6 * lasting);  // The rest ride on the patch.
    }
  }
}

}  // namespace marey::test
