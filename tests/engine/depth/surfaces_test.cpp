#include <opencv2/imgproc.hpp>

#include "marey/stereo.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// A surface of known disparity, seen by two noisy cameras.
struct SlantedPair {
  SlantedPair(const cv::Mat& pattern, double per_column, double per_row) : truth(pattern.size()) {
    truth.forEach([=](float& disparity, const int* at) {
      disparity = static_cast<float>(4 + per_column * at[1] + per_row * at[0]);
    });
    left = noisy(pattern, 1);
    right = noisy(warped(pattern, {1 - per_column, -per_row, -4, 0, 1, 0, 0, 0, 1}), 2);
  }

  static cv::Mat noisy(const cv::Mat& image, int seed) {
    cv::Mat noise(image.size(), CV_16S), sum;
    cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, 1);
    cv::add(image, noise, sum, cv::noArray(), CV_8U);
    return sum;
  }

  [[nodiscard]] cv::Mat disparity(const Engine& engine, StereoPreset preset) const {
    Graph graph;
    const auto first = constant_image(graph, left);
    const auto value =
        add_stereo(graph, first, constant_image(graph, right), {.max_disparity = 95, .preset = preset})
            .disparity;
    const Pending result = run_once(engine, graph, {value});
    return as_mat(result.get(value)).clone();
  }

  /// Of the pixels that both cameras see.
  [[nodiscard]] double bad_share(const Engine& engine, StereoPreset preset, double px) const {
    return cv::mean(cv::Mat(cv::abs(disparity(engine, preset) - truth) > px).colRange(100, truth.cols))[0] /
           255;
  }

  cv::Mat left, right;
  cv::Mat1f truth;
};

}  // namespace

TEST_SUITE("depth") {
  TEST_CASE("stereo gives a faint slanted floor as a plane, and not as steps") {
    const SlantedPair floor(texture({320, 160}, 2, 2) * 0.2 + 90, 0.03, 0.4);
    for (const Engine* engine : both_engines()) CHECK(floor.bad_share(*engine, StereoPreset::best, 1) < 0.01);
    CHECK(floor.bad_share(host_engine(), StereoPreset::best, 0.5) <
          0.5 * floor.bad_share(host_engine(), StereoPreset::fast, 0.5));
  }

  TEST_CASE("stereo is the same under unequal exposure, either way") {
    for (const bool is_left_dim : {true, false}) {
      SlantedPair wall(texture({320, 160}, 3, 3) * 0.5 + 100, 0.05, 0.02);
      cv::Mat& dim = is_left_dim ? wall.left : wall.right;
      dim = dim * 0.4 + 10;
      for (const Engine* engine : both_engines())
        CHECK(wall.bad_share(*engine, StereoPreset::best, 1) < 0.01);
    }
  }

  TEST_CASE("stereo keeps a pole of five pixels before a wall") {
    SlantedPair scene(texture({320, 160}, 4) * 0.6, 0.02, 0);
    const cv::Mat pole = texture({5, 160}, 5, 1) * 0.5 + 125;
    pole.copyTo(scene.left.colRange(201, 206));
    pole.copyTo(scene.right.colRange(171, 176));
    const cv::Mat found = scene.disparity(host_engine(), StereoPreset::best).colRange(201, 206);
    CHECK(cv::mean(cv::abs(found - 30) < 1)[0] / 255 > 0.9);
  }
}

}  // namespace marey::test
