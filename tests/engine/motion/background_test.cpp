#include "marey/background.hpp"

#include <opencv2/imgproc.hpp>

#include "marey/motion.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/moving_scene.hpp"

namespace marey::test {
namespace {

cv::Mat scenery(Size size, int seed = 1) { return colour_texture(size, seed, 3) * 0.5 + cv::Scalar::all(60); }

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

/// Waves with glints.
struct Water {
  cv::Mat next() {
    cv::Mat gust(40, 20, CV_32F), colours;
    random.fill(gust, cv::RNG::NORMAL, 0, 1);
    cv::resize(gust, gust, waves.size(), 0, 0, cv::INTER_CUBIC);
    waves = 0.8 * waves + 0.6 * gust;
    const cv::Mat light = 22 * waves + 60 * cv::max(waves - 1.8, 0);
    cv::merge(std::array<cv::Mat, 3>{light + 140, light + 125, light + 100}, colours);
    colours.convertTo(colours, CV_8U);
    return colours;
  }

  cv::Mat waves = cv::Mat::zeros(120, 160, CV_32F);
  cv::RNG random;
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

  TEST_CASE("a long plain thing that passes slowly is not learnt, even by a young model") {
    for (const Engine* engine : both_engines()) {
      Watch watch(*engine);
      for (int frame = 0; frame < 170; ++frame) {
        const cv::Rect barge = cv::Rect(frame - 140, 50, 120, 20) & cv::Rect(0, 0, 160, 120);
        const Pending result =
            watch.step([&](cv::Mat& picture) { cv::rectangle(picture, barge, red, cv::FILLED); });
        CAPTURE(frame);
        if (frame >= 30) CHECK(watch.covered(result, barge) > 0.97);
      }
    }
  }

  TEST_CASE("what leaves the first frame leaves no ghost for long") {
    Watch watch(host_engine());
    for (int frame = 0; frame < 30; ++frame) {
      const Pending result =
          watch.step([&](cv::Mat& picture) { picture(spot + cv::Point(0, std::min(3 * frame, 54))) = red; });
      CAPTURE(frame);
      if (frame >= 20) CHECK(watch.covered(result, spot) == 0);
    }
  }

  TEST_CASE("blank frames, a flash and fades show nothing, and the scene is still known after them") {
    for (const Engine* engine : both_engines()) {
      Watch watch(*engine);
      const auto stays_empty = [&](double gain, double towards) {
        CAPTURE(gain);
        CAPTURE(towards);
        CHECK(watch.covered(watch.step([&](cv::Mat& picture) {
          picture.convertTo(picture, -1, gain, (1 - gain) * towards);
        })) == 0);
      };
      stays_empty(0, 0);
      for (int frame = 0; frame < 20; ++frame) stays_empty(1, 0);
      for (const double gain : {0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.5, 1.0}) stays_empty(gain, 0);
      CHECK(watch.covered(watch.step([](cv::Mat& picture) { picture(spot) = red; }), spot) > 0.97);
      for (const double towards : {0.0, 255.0}) {
        for (int frame = -20; frame <= 26; ++frame)
          stays_empty(std::min(std::abs(frame) / 20.0, 1.0), towards);
      }
      CHECK(watch.covered(watch.step([](cv::Mat& picture) { picture(spot) = red; }), spot) > 0.97);
    }
  }

  TEST_CASE("a cut or a dissolve starts a new model within a few frames") {
    for (const int length : {1, 15}) {
      Watch watch(host_engine());
      const cv::Mat first = watch.empty.clone(), second = scenery({160, 120}, 7);
      int false_frames = 0;
      for (int frame = -60; frame < 40; ++frame) {
        const double share = std::clamp(static_cast<double>(frame) / length, 0.0, 1.0);
        watch.empty = first * (1 - share) + second * share;
        false_frames += watch.covered(watch.step()) > 0 ? 1 : 0;
      }
      CHECK(false_frames <= length / 2);
      const Pending result = watch.step([](cv::Mat& picture) { picture(spot) = red; });
      CHECK(watch.covered(result) == doctest::Approx(spot.area() / (160.0 * 120)).epsilon(0.01));
    }
  }

  TEST_CASE("a camera that shakes shows only the object, where it is in the frame") {
    for (const Engine* engine : both_engines()) {
      Watch watch(*engine);
      const cv::Mat world = scenery({200, 160});
      for (int frame = 0; frame < 40; ++frame) {
        watch.empty = world({20 + frame * 7 % 11 - 5, 20 + frame * 5 % 9 - 4, 160, 120}).clone();
        const cv::Rect thing = frame < 30 ? cv::Rect() : spot + cv::Point(3 * (frame - 30), 0);
        const Pending result =
            watch.step([&](cv::Mat& picture) { cv::rectangle(picture, thing, red, cv::FILLED); });
        CAPTURE(frame);
        CHECK(std::abs(watch.covered(result) * 160 * 120 - thing.area()) <= 0.15 * thing.area());
        if (frame >= 30) CHECK(watch.covered(result, thing) > 0.97);
      }
    }
  }

  TEST_CASE("glints on water are no objects, and a slow boat of nearly its colour is one") {
    Watch watch(host_engine());
    Water water;
    double false_share = 0;
    for (int frame = 0; frame < 300; ++frame) {
      watch.empty = water.next();
      const cv::Rect boat = cv::Rect(frame - 260, 50, 60, 24) & cv::Rect(0, 0, 160, 120);
      const Pending result = watch.step([&](cv::Mat& picture) {
        cv::rectangle(picture, boat, {115, 125, 125}, cv::FILLED);
      });
      CAPTURE(frame);
      if (frame >= 100 && frame < 200) false_share += watch.covered(result) / 100;
      if (frame >= 230) CHECK(watch.covered(result, boat) > 0.9);
    }
    CHECK(false_share < 0.005);
  }

  TEST_CASE("a hull with the very colour of the crests is found behind its red bow") {
    for (const Engine* engine : both_engines()) {
      Watch watch(*engine);
      Water water;
      for (int frame = 0; frame < 290; ++frame) {
        watch.empty = water.next();
        const cv::Rect hull(frame - 260, 50, 100, 24);
        const Pending result = watch.step([&](cv::Mat& picture) {
          cv::rectangle(picture, hull, {185, 170, 145}, cv::FILLED);
          cv::rectangle(picture, {hull.br().x, 50, 10, 24}, red, cv::FILLED);
        });
        CAPTURE(frame);
        // A cell's recent colour takes up to 30 frames to forget the bow.
        if (frame >= 260) CHECK(watch.covered(result, hull - cv::Size(30, 0)) > 0.9);
      }
    }
  }

  TEST_CASE("swaying leaves are background, and a slow plain thing before them stays whole") {
    Watch watch(host_engine());
    cv::Mat leaves(120, 160, CV_8UC3, cv::Scalar(230, 210, 190));
    leaves.setTo(cv::Scalar(30, 110, 60), texture({160, 120}, 3, 2) > 128);
    const cv::Mat1b phases = texture({160, 120}, 4, 12);
    for (int frame = 0; frame < 330; ++frame) {
      cv::Mat2f places(120, 160);
      places.forEach([&](cv::Vec2f& place, const int* at) {
        const double phase = 0.21 * frame + 0.08 * phases(at[0], at[1]);
        place = cv::Vec2d(at[1] + 3 * std::sin(phase), at[0] + 1.5 * std::cos(0.7 * phase));
      });
      cv::remap(leaves, watch.empty, places, {}, cv::INTER_LINEAR, cv::BORDER_REFLECT);
      const cv::Rect thing = cv::Rect(frame - 310, 40, 60, 40) & cv::Rect(0, 0, 160, 120);
      const Pending result =
          watch.step([&](cv::Mat& picture) { cv::rectangle(picture, thing, red, cv::FILLED); });
      CAPTURE(frame);
      if (frame >= 200) CHECK(watch.covered(result) - thing.area() / (160.0 * 120) < 0.02);
      if (frame >= 260) CHECK(watch.covered(result, thing) > 0.95);
    }
  }
}

}  // namespace marey::test
