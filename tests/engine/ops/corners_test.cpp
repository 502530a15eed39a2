#include "marey/corners.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/ops/corner_response.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

std::vector<Corner> detect(const Engine& engine, const cv::Mat& image, CornerOptions options,
                           bool refines = false) {
  Graph graph;
  const auto pixels = constant_image(graph, image);
  auto corners = graph.add(DetectCorners{options}, pixels);
  if (refines) corners = graph.add(RefineCorners{}, pixels, corners);
  const Pending result = run_once(engine, graph, {corners});
  return {result.get(corners).begin(), result.get(corners).end()};
}

template <class Sequence>
std::vector<float> numbers_of(const Sequence& corners) {
  std::vector<float> numbers;
  for (const Corner& corner : corners) numbers.insert(numbers.end(), {corner.x, corner.y, corner.score});
  return numbers;
}

}  // namespace

TEST_SUITE("motion-ops") {
  TEST_CASE("the pyramid agrees, and is OpenCV's") {
    for (const Size size : awkward_sizes) {
      cv::Mat expected = texture(size);
      Graph graph;
      const auto pyramid = add_and_check(graph, BuildPyramid{5}, constant_image(graph, expected));
      const Pending result = run_once(host_engine(), graph, {pyramid});
      for (int level = 0; level <= 5; ++level, cv::pyrDown(expected, expected)) {
        CHECK(cv::norm(as_mat(result.get(pyramid)[level]), expected, cv::NORM_INF) == 0);
      }
    }
  }

  TEST_CASE("corners agree") {
    for (const Size size : awkward_sizes) {
      Graph graph;
      const auto image = constant_image(graph, texture(size));
      add_and_check(graph, DetectCorners{}, image);
      add_and_check(graph, DetectCorners{{CornerScore::harris, 100, 0.01F, 12.5F}}, image);
      add_and_check(graph, DetectCorners{{.most = 65536, .quality = 0, .least_distance_px = 0}}, image);
      add_and_check(graph, DetectMaskedCorners{}, image, constant_image(graph, texture(size, 2, 4) > 128));
    }
  }

  TEST_CASE("corners agree where every score ties, and where there are none") {
    Graph graph;
    add_and_check(graph, DetectCorners{{.most = 50, .least_distance_px = 20}},
                  constant_image(graph, checkerboard({320, 240}, 8)));
    add_and_check(graph, DetectCorners{}, constant_image(graph, cv::Mat::zeros(50, 70, CV_8U)));
    CHECK(detect(host_engine(), cv::Mat::zeros(50, 70, CV_8U), {}).empty());
    CHECK(detect(host_engine(), checkerboard({64, 32}, 32), {}).empty());  // One straight edge.
  }

  TEST_CASE("the response agrees, and holds each corner's score") {
    for (const Size size : awkward_sizes) {
      for (const CornerScore score : {CornerScore::shi_tomasi, CornerScore::harris}) {
        Graph graph;
        const auto image = constant_image(graph, texture(size));
        const auto response = add_and_check(graph, ops::CornerResponse{score}, image);
        const auto corners = graph.add(DetectCorners{{.score = score, .most = 20}}, image);
        const Pending result = run_once(host_engine(), graph, {response, corners});
        CHECK(result.get(response)(size.width - 1, size.height - 1) == 0);
        for (const Corner& corner : result.get(corners))
          CHECK(result.get(response)(static_cast<int>(corner.x), static_cast<int>(corner.y)) == corner.score);
      }
    }
  }

  TEST_CASE("refined corners agree") {
    for (const Size size : awkward_sizes) {
      Graph graph;
      const auto image = constant_image(graph, texture(size));
      add_and_check(graph, RefineCorners{}, image, graph.add(DetectCorners{}, image));
    }
  }

  TEST_CASE("corners and their scores are OpenCV's") {
    const cv::Mat image = texture({320, 240});
    cv::Mat inner = cv::Mat::zeros(image.size(), CV_8U);
    inner({3, 3, 314, 234}) = 255;
    for (const bool harris : {false, true}) {
      std::vector<cv::Point2f> expected;
      std::vector<float> scores;
      cv::goodFeaturesToTrack(image, expected, 300, 0.01, 7, inner, scores, 3, 3, harris);
      const auto found = detect(host_engine(), image,
                                {harris ? CornerScore::harris : CornerScore::shi_tomasi, 300, 0.01F, 7});
      REQUIRE(found.size() == expected.size());
      for (std::size_t i = 0; i < found.size(); ++i) {
        CHECK(cv::Point2f(found[i].x, found[i].y) == expected[i]);
        CHECK(found[i].score / scores[i] == doctest::Approx(1).epsilon(1e-3));
      }
    }
  }

  TEST_CASE("a checkerboard gives the same bytes in each of 100 runs, and reports that there are more" *
            doctest::skip(max_device_dop().has_value())) {
    Graph graph;
    const cv::Mat board = checkerboard({160, 120}, 10);
    const auto corners = graph.add(DetectCorners{{.most = 50}}, graph.input<GreyImage>("image", {160, 120}));
    Pipeline pipeline = device_engine().compile(graph, {corners});
    const Pending first = pipeline.submit(as_view(board));
    REQUIRE(first.get(corners).size() == 50);
    CHECK(first.get(corners).overflowed());
    for (int run = 0; run < 100; ++run) {
      const Pending again = pipeline.submit(as_view(board));
      CHECK((numbers_of(again.get(corners)) == numbers_of(first.get(corners))));
    }
  }

  TEST_CASE("refinement finds a checkerboard's corners to a tenth of a pixel") {
    cv::Mat board;
    cv::GaussianBlur(shifted(checkerboard({200, 160}, 20), 0.25, -0.375), board, {}, 1);
    const auto corners = detect(host_engine(), board, {.quality = 0.3F, .least_distance_px = 10}, true);
    CHECK(corners.size() == 63);
    for (const Corner& corner : corners) {
      CHECK(std::abs(std::remainder(corner.x + 0.5 - 0.25, 20)) < 0.1);
      CHECK(std::abs(std::remainder(corner.y + 0.5 + 0.375, 20)) < 0.1);
    }
  }

  TEST_CASE("a padded stride at an odd offset gives the corners of a dense copy" *
            doctest::skip(max_device_dop().has_value())) {
    const cv::Mat window = texture({200, 100})({7, 3, 131, 90});
    Graph graph;
    const auto corners = graph.add(DetectCorners{}, graph.input<GreyImage>("image", {131, 90}));
    const Pending result = device_engine().compile(graph, {corners}).submit(as_view(window));
    const auto expected = detect(host_engine(), window.clone(), {});
    REQUIRE(result.get(corners).size() == std::ssize(expected));
    CHECK((numbers_of(result.get(corners)) == numbers_of(expected)));
  }
}

}  // namespace marey::test
