#include "marey/background.hpp"

#include <opencv2/imgproc.hpp>

#include "marey/motion.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/moving_scene.hpp"

namespace marey::test {
namespace {

cv::Mat scenery(Size size) {
  cv::Mat picture;
  cv::merge(std::vector<cv::Mat>{texture(size, 1, 3) * 0.5 + 60, texture(size, 2, 3) * 0.5 + 60,
                                 texture(size, 3, 3) * 0.5 + 60},
            picture);
  return picture;
}

/// A fixed camera, whose frames the test paints on.
struct Watch {
  Watch(const Engine& on, const BackgroundOptions& options = {})
      : engine(on),
        values(add_background(graph, graph.input<ColourImage>("frame", shape), options)),
        pipeline(engine.compile(graph, {values.mask, values.objects})) {}

  Pending step(const std::function<void(cv::Mat&)>& paint = [](cv::Mat&) {}) {
    const auto frame = engine.allocate<ColourImage>(shape);
    cv::Mat picture = as_mat(frame.view()), noise(empty.size(), CV_16SC3);
    random.fill(noise, cv::RNG::NORMAL, 0, 1.5);
    cv::add(empty, noise, picture, cv::noArray(), CV_8U);
    paint(picture);
    return pipeline.submit(frame);
  }

  /// The share of a part of the frame that the mask covers.
  [[nodiscard]] double covered(const Pending& result, cv::Rect part = {0, 0, 160, 120}) const {
    return cv::mean(as_mat(result.get(values.mask))(part))[0] / 255;
  }

  const Engine& engine;
  Size shape{160, 120};
  cv::Mat empty = scenery({160, 120});
  cv::RNG random;
  Graph graph;
  BackgroundValues values;
  Pipeline pipeline;
};

const cv::Rect spot(60, 40, 30, 24);
const cv::Scalar red(20, 20, 230);

}  // namespace

TEST_SUITE("background") {
  TEST_CASE("a passing thing is one lasting object, without its shadow unless that is kept") {
    for (const Engine* engine : both_engines()) {
      for (const Shadows shadows : {Shadows::ignore, Shadows::keep}) {
        Watch watch(*engine, {.shadows = shadows});
        for (int frame = 0; frame < 40; ++frame) CHECK(watch.covered(watch.step()) == 0);
        for (int frame = 0; frame < 8; ++frame) {
          const cv::Rect thing = spot + cv::Point(6 * frame, 0), shadow = thing + cv::Point(0, 24);
          const Pending result =
              watch.step([&](cv::Mat& picture) { picture(thing) = red, picture(shadow) *= 0.7; });
          CHECK(watch.covered(result, thing) > 0.97);
          CHECK(watch.covered(result, shadow) ==
                doctest::Approx(shadows == Shadows::keep ? 1 : 0).epsilon(0.12));
          REQUIRE(result.get(watch.values.objects).size() == 1);
          CHECK(result.get(watch.values.objects)[0].id == 0);
        }
      }
    }
  }

  TEST_CASE("a jump in exposure and a blinking light are background") {
    Watch watch(host_engine());
    for (int frame = 0; frame < 60; ++frame) {
      const Pending result = watch.step([&](cv::Mat& picture) {
        if (frame % 2 == 1) picture(spot) = red;
        if (frame >= 40) picture *= 0.65;
      });
      if (frame >= 10) CHECK(watch.covered(result) == 0);
    }
  }

  TEST_CASE("what stays becomes background in a fifth of the history, and leaves no ghost when it goes") {
    Watch watch(host_engine(), {.history_frames = 100});
    for (int frame = 0; frame < 100; ++frame) watch.step();
    for (int frame = 0; frame < 40; ++frame) {
      const double covered = watch.covered(watch.step([](cv::Mat& picture) { picture(spot) = red; }), spot);
      if (frame < 18) CHECK(covered > 0.97);
      if (frame > 28) CHECK(covered == 0);
    }
    CHECK(watch.covered(watch.step()) == 0);
  }

  TEST_CASE("motion at its best finds a crossing patch from the second frame on") {
    const MovingScene scene;
    for (const Engine* engine : both_engines()) {
      Graph graph;
      const auto mask = add_motion(graph, graph.input<GreyImage>("frame", MovingScene::size),
                                   {.preset = MotionPreset::best, .camera = {.detector = {{.most = 300}}}})
                            .mask;
      Pipeline pipeline = engine->compile(graph, {mask});
      for (int frame = 0; frame < 8; ++frame) {
        const Pending result = pipeline.submit(as_view(scene.frame_at(frame)));
        const cv::Mat found = as_mat(result.get(mask));
        const double inside = cv::countNonZero(found(MovingScene::patch_at(frame)));
        const double either = cv::countNonZero(found) + MovingScene::patch_at(frame).area() - inside;
        CAPTURE(frame);
        CHECK((frame == 0 ? cv::countNonZero(found) == 0 : inside / either > 0.7));
      }
    }
  }
}

}  // namespace marey::test
