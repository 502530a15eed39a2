#include <opencv2/imgproc.hpp>

#include "engine/ops/objects.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

Value<BitMask> constant_mask(Graph& graph, const cv::Mat& mask) {
  return graph.add(PackMask{}, constant_image(graph, mask));
}

bool equals(const Graph& graph, const Value<BitMask>& mask, const cv::Mat& expected) {
  const Pending result = run_once(host_engine(), graph, {mask});
  for (int i = 0; i < mask.shape.area(); ++i) {
    if (result.get(mask)(i % expected.cols, i / expected.cols) != (expected.at<std::uint8_t>(i) != 0))
      return false;
  }
  return true;
}

/// Blobs, a maze of noise, and nothing.
std::vector<cv::Mat> masks_of(Size size) {
  return {texture(size) > 140, texture(size, 2, 0.3) > 125, cv::Mat::zeros(size.height, size.width, CV_8U)};
}

/// The ids that a series of frames' regions get.
std::vector<std::vector<int>> ids_of(const std::vector<std::vector<Region>>& frames) {
  Graph graph;
  const auto known = graph.state<MovingObjects>("known", {8});
  const auto next_id = graph.state<Record<int>>("id");
  const auto [objects, later_id] =
      graph.add(ops::IdentifyObjects{2}, graph.input<List<Region>>("regions", {4}), known, next_id);
  graph.carry(known, objects);
  graph.carry(next_id, later_id);
  Pipeline pipeline = host_engine().compile(graph, {objects});
  std::vector<std::vector<int>> ids;
  for (const auto& regions : frames) {
    const auto buffer = host_engine().allocate<List<Region>>({4});
    List<Region>::copy(regions, buffer.view());
    const Pending result = pipeline.submit(buffer);
    auto& seen = ids.emplace_back();
    for (const MovingObject& object : result.get(objects)) {
      if (object.frames_missing == 0) seen.push_back(object.id);
    }
  }
  return ids;
}

}  // namespace

TEST_SUITE("motion-ops") {
  TEST_CASE("an intersection and a union agree, and are OpenCV's") {
    for (const Size size : awkward_sizes) {
      const cv::Mat a = texture(size, 1) > 128, b = texture(size, 2) > 110;
      Graph graph;
      const auto combined = [&](ops::CombineMasks::Rule rule) {
        return add_and_check(graph, ops::CombineMasks{rule}, constant_mask(graph, a),
                             constant_mask(graph, b));
      };
      CHECK(equals(graph, combined(ops::CombineMasks::both), a & b));
      CHECK(equals(graph, combined(ops::CombineMasks::either), a | b));
    }
  }

  TEST_CASE("packing agrees, and expanding undoes it") {
    for (const Size size : awkward_sizes) {
      Graph graph;
      const auto bits = add_and_check(graph, PackMask{128}, constant_image(graph, texture(size)));
      CHECK(equals(graph, bits, texture(size) > 128));
      const auto image = add_and_check(graph, ExpandMask{}, bits);
      const Pending result = run_once(host_engine(), graph, {image});
      CHECK(cv::norm(as_mat(result.get(image)), cv::Mat(texture(size) > 128)) == 0);
    }
  }

  TEST_CASE("morphology agrees, and is OpenCV's") {
    for (const Size size : awkward_sizes) {
      for (const int radius : {0, 2, 31}) {
        const auto check = [&](const auto& operation, cv::MorphTypes kind, int level) {
          const cv::Mat mask = texture(size) > level;
          cv::Mat expected;
          cv::morphologyEx(mask, expected, kind, cv::Mat::ones(2 * radius + 1, 2 * radius + 1, CV_8U));
          Graph graph;
          CHECK(equals(graph, add_and_check(graph, operation, constant_mask(graph, mask)), expected));
        };
        check(DilateMask{radius}, cv::MORPH_DILATE, 128 + 3 * radius);
        check(CloseMask{radius}, cv::MORPH_CLOSE, 128 + 3 * radius);
        check(ErodeMask{radius}, cv::MORPH_ERODE, 128 - 3 * radius);
        check(OpenMask{radius}, cv::MORPH_OPEN, 128 - 3 * radius);
      }
    }
  }

  TEST_CASE("filling holes agrees, and leaves what a flood from the border reaches") {
    for (const Size size : awkward_sizes) {
      for (const cv::Mat& mask : masks_of(size)) {
        cv::Mat flooded;
        cv::copyMakeBorder(mask, flooded, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
        cv::floodFill(flooded, {0, 0}, 1);
        Graph graph;
        CHECK(equals(graph, add_and_check(graph, FillHoles{}, constant_mask(graph, mask)),
                     flooded({1, 1, size.width, size.height}) != 1));
      }
    }
  }

  TEST_CASE("regions agree, and are OpenCV's components") {
    for (const Size size : awkward_sizes) {
      for (const cv::Mat& mask : masks_of(size)) {
        Graph graph;
        const auto bits = constant_mask(graph, mask);
        add_and_check(graph, ops::FindRegions{size, 0, 0, 0}, bits, bits);
        add_and_check(graph, ops::FindRegions{size, 0, 0, 3}, bits,
                      constant_mask(graph, texture(size) > 180));
        const auto regions =
            std::get<1>(add_and_check(graph, ops::FindRegions{size, 0, 5, 65536}, bits, bits));

        cv::Mat labels;
        cv::Mat_<int> stats;
        cv::Mat centres;
        cv::connectedComponentsWithStats(mask, labels, stats, centres, 4);
        std::vector<std::array<int, 5>> expected;
        for (int i = 1; i < stats.rows; ++i) {
          if (stats(i, 4) >= 5)
            expected.push_back({stats(i, 0), stats(i, 1), stats(i, 2), stats(i, 3), stats(i, 4)});
        }
        std::vector<std::array<int, 5>> found;
        const Pending result = run_once(host_engine(), graph, {regions});
        for (const Region& r : result.get(regions)) found.push_back({r.x, r.y, r.width, r.height, r.area});
        std::ranges::sort(expected), std::ranges::sort(found);
        CHECK((found == expected));
      }
    }
  }

  TEST_CASE("expanding agrees, and the regions' areas are those of the expanded mask") {
    for (const Size size : awkward_sizes) {
      for (const int level : {0, 2}) {
        Graph graph;
        const auto bits = constant_mask(graph, texture(PyramidShape{size}.size_at(level)) > 120);
        const auto [kept, regions] = graph.add(ops::FindRegions{size, level, 0, 65536}, bits, bits);
        const auto image = add_and_check(graph, ExpandMask{size, level}, kept);
        const Pending result = run_once(host_engine(), graph, {image, regions});
        int area = 0;
        cv::Rect bounds;
        for (const Region& r : result.get(regions))
          area += r.area, bounds |= cv::Rect(r.x, r.y, r.width, r.height);
        CHECK(cv::countNonZero(as_mat(result.get(image))) == area);
        CHECK(cv::boundingRect(as_mat(result.get(image)).clone()) == bounds);
      }
    }
  }

  TEST_CASE("objects keep their ids as they pass each other and through a short gap, but not a long one") {
    const auto at = [](int x, int y) { return Region{x, y, 20, 20, 400}; };
    const auto ids = ids_of({{at(0, 0), at(90, 25)},
                             {at(75, 25), at(15, 0)},
                             {at(30, 0), at(60, 25)},
                             {at(45, 25), at(45, 0)},
                             {at(60, 0)},
                             {at(75, 0), at(15, 25)},
                             {},
                             {},
                             {},
                             {at(75, 0)}});
    CHECK(
        (ids == std::vector<std::vector<int>>{{0, 1}, {1, 0}, {0, 1}, {1, 0}, {0}, {0, 1}, {}, {}, {}, {2}}));
  }
}

}  // namespace marey::test
