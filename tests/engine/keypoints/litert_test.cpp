#include <fmt/format.h>

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "io/networks/pose_networks.hpp"
#include "tests/support/support.hpp"

namespace marey::test {
namespace {

/// Blotches at two scales, and a stick figure so that the deeper layers have something to answer to.
std::vector<float> test_crops(int count, int side, float black) {
  std::vector<float> pixels;
  cv::RNG random(7);
  for (int crop = 0; crop < count; ++crop) {
    cv::Mat coarse(9 + 20 * crop, 9 + 20 * crop, CV_32FC4), image;
    random.fill(coarse, cv::RNG::UNIFORM, black, 1);
    cv::resize(coarse, image, {side, side});
    const auto at = [&](int x, int y) { return cv::Point(x, y) * side / 100; };
    cv::circle(image, at(50, 20), side / 18, {0.9, 0.7, 0.6}, cv::FILLED);
    for (const cv::Point end : {at(30, 50), at(70, 45), at(42, 90), at(58, 90)})
      cv::line(image, at(50, 30), end, {0.1, 0.2, 0.7}, side / 20);
    pixels.insert(pixels.end(), image.ptr<float>(), image.ptr<float>() + 4 * image.total());
  }
  return pixels;
}

void check_against_litert(std::string_view file, const std::shared_ptr<const network::Network>& network,
                          float black, const std::string& indices) {
  constexpr int count = 3;
  const std::vector<float> pixels = test_crops(count, network->input_size.width, black);
  const Folder folder;
  folder.write("network.tflite", file);
  folder.write("in", {reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(float)});
  const char *python = std::getenv("MAREY_READER_PYTHON"), *script = std::getenv("MAREY_LITERT_SCRIPT");
  REQUIRE_MESSAGE((python != nullptr && script != nullptr), "run this suite through ctest");
  const Outcome outcome =
      shell(folder, fmt::format("'{}' '{}' network.tflite in out {}", python, script, indices));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
  const std::string bytes = contents(folder / "out");
  std::vector<float> expected(bytes.size() / sizeof(float));
  std::memcpy(expected.data(), bytes.data(), bytes.size());

  for (const Engine* engine : both_engines()) {
    Graph graph;
    const auto outputs = keypoints::add_network(
        graph, network, graph.constant<ops::Crops>("crops", {count + 1}, std::vector<Crop>(count)), [&] {
          std::vector<float> padded = pixels;
          padded.resize(static_cast<std::size_t>(count + 1) * network->input_floats());
          return graph.constant<Array<float>>("pixels", static_cast<int>(padded.size()), padded);
        }());
    const Pending result = engine->compile(graph, {outputs}).submit();
    const float* wanted = expected.data();
    for (int crop = 0; crop < count; ++crop) {
      for (const Range output : network->outputs) {
        REQUIRE(wanted + output.size() <= expected.data() + expected.size());
        const auto own =
            result.get(outputs).subspan(crop * network->output_floats + output.begin, output.size());
        const cv::Mat1f ours(1, output.size(), const_cast<float*>(own.data()));
        const cv::Mat1f theirs(1, output.size(), const_cast<float*>(wanted));
        INFO(engine->description(), ", crop ", crop, ", the output at ", output.begin);
        CHECK(cv::checkRange(ours));
        CHECK(cv::norm(ours, theirs, cv::NORM_INF) <= 1e-3 * std::max(cv::norm(theirs, cv::NORM_INF), 1.0));
        wanted += output.size();
      }
    }
    CHECK(wanted == expected.data() + expected.size());
  }
}

}  // namespace

TEST_SUITE("networks") {
  TEST_CASE("the landmark network gives LiteRT's outputs, with its mask and without") {
    const auto [plain, with_mask] = io::read_pose_networks()->landmarker;
    check_against_litert(io::built_in_landmarker(), with_mask, 0, "0 1 3 2");
    check_against_litert(io::built_in_landmarker(), plain, 0, "0 1 3");
  }

  TEST_CASE("the detector gives LiteRT's outputs") {
    check_against_litert(io::built_in_detector(), io::read_pose_networks()->detector, -1, "0 1");
  }
}

}  // namespace marey::test
