#include <opencv2/imgproc.hpp>

#include "engine/keypoints/blazepose.hpp"
#include "engine/opencv_views.hpp"
#include "io/networks/tflite.hpp"
#include "tests/fuzz/small_tflite.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// Noise gives no extreme logits, so all of them must agree.
struct NetworkOnNoise : ops::RunNetwork {
  static constexpr auto agreement = Agreement::bounded(RunNetwork::agreement.tolerance);
};

Value<Array<float>> random_floats(Graph& graph, int count, float low, float high) {
  std::vector<float> numbers(count);
  cv::RNG(count).fill(numbers, cv::RNG::UNIFORM, low, high);
  return graph.constant<Array<float>>("numbers", count, numbers);
}

Value<ops::Crops> constant_crops(Graph& graph, const std::vector<Crop>& crops, int spare = 0) {
  return graph.constant<ops::Crops>("crops", {static_cast<int>(crops.size()) + spare}, crops);
}

/// Two smooth views of odd sizes.
struct CropViews {
  CropViews() : images(host_engine().allocate<ColourSet>(ImageSetShape({{37, 23}, {130, 141}}))) {
    std::fill_n(images.view().data, images.shape.pixels(), Bgr{});
    for (const int view : {0, 1}) {
      cv::Mat coarse(5, 5, CV_8UC3), picture = as_mat(images.view()[view]);
      cv::RNG(view + 1).fill(coarse, cv::RNG::UNIFORM, 0, 256);
      cv::resize(coarse, picture, picture.size());
    }
    colours = graph.constant<ColourSet>("views", images.shape, images.view());
    places = graph.constant<Array<ImagePlace>>("places", 2, ops::places_of(images.shape));
  }

  Buffer<ColourSet> images;
  Graph graph;
  Value<ColourSet> colours;
  Value<Array<ImagePlace>> places;
};

}  // namespace

TEST_SUITE("networks") {
  TEST_CASE("every kind of step of a network agrees, for one image and for several") {
    const auto network = std::make_shared<const network::Network>(
        network::fuse_layers(io::parse_tflite(small_tflite()), std::array{0, 1, 2}));
    for (int gather = gather_same; gather <= gather_unfolded; ++gather)
      CHECK(std::ranges::any_of(network->steps,
                                [&](const FusedStep& one) { return one.step.gather == gather; }));
    for (const int count : {2, 1, 5}) {
      Graph graph;
      const auto weights = graph.constant<Array<std::uint16_t>>(
          "weights", static_cast<int>(network->weights.size()), network->weights);
      add_and_check(graph, NetworkOnNoise{{network}}, weights,
                    constant_crops(graph, std::vector<Crop>(count)),
                    random_floats(graph, count * network->input_floats(), -1, 1));
    }
  }

  TEST_CASE("crops agree, also mirrored, shrunk, covered and beyond their view") {
    for (const bool has_black_border : {false, true}) {
      CropViews views;
      const Crop turned{0, {20, 9}, {-28, 12}, {12, 28}};
      const Crop covered{1, {60, 70}, {150, 0}, {0, 150}, 2, {{20, 30, 60, 50, 25, 1}, {50, 50, 0, 0, 9, 0}}};
      add_and_check(views.graph, ops::CutCrops{16, -1, has_black_border}, views.colours, views.places,
                    constant_crops(views.graph, {turned, covered}));
    }
  }

  TEST_CASE("a crop is OpenCV's affine warp as red, green and blue, and grey under a cover") {
    CropViews views;
    const Crop plain{1, {60, 70}, {60, 20}, {-20, 60}};
    Crop covered = plain;
    covered.cover_count = 1;
    covered.covers[0] = {60, 70, 0, 0, 200, 1};
    const auto pixels = views.graph.add(ops::CutCrops{64}, views.colours, views.places,
                                        constant_crops(views.graph, {plain, covered}));
    const Pending result = run_once(host_engine(), views.graph, {pixels});
    const cv::Mat found(128, 64, CV_32FC4, const_cast<float*>(result.get(pixels).data()));

    cv::Mat expected, own;
    const cv::Matx23d view_from_crop(60 / 64.0, -20 / 64.0, 60 - 31.5 * 40 / 64, 20 / 64.0, 60 / 64.0,
                                     70 - 31.5 * 80 / 64);
    cv::warpAffine(as_mat(views.images.view()[1]), expected, view_from_crop, {64, 64},
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
    cv::cvtColor(found * 255, own, cv::COLOR_RGBA2BGR);
    CHECK(cv::norm(cv::Mat3b(own.rowRange(0, 64)), expected, cv::NORM_INF) <= 1);
    CHECK(cv::norm(own.rowRange(64, 128) - cv::Scalar::all(128), cv::NORM_INF) < 0.01);
  }

  TEST_CASE("landmarks and masks agree, and a sharp heat map moves its landmark") {
    constexpr int heat = 200, mask = heat + heat_side * heat_side * landmark_count;
    constexpr LandmarkLayout layout{0, 196, heat, mask, mask + landmark_side * landmark_side};
    Graph graph;
    const auto crops = constant_crops(graph, {Crop{}});
    add_and_check(graph, ops::ReadLandmarks{layout}, random_floats(graph, layout.floats, -9, 9), crops);
    add_and_check(graph, ops::ReadMasks{layout}, random_floats(graph, layout.floats, -9, 9), crops);

    std::vector<float> outputs(2 * layout.floats, -20);
    std::fill_n(outputs.begin(), 10, 100);
    outputs[heat + (27 * heat_side + 24) * landmark_count] = 20;
    const auto found = graph.add(ops::ReadLandmarks{layout},
                                 graph.constant<Array<float>>("outputs", 2 * layout.floats, outputs),
                                 constant_crops(graph, {Crop{}}, 1));
    const Pending result = run_once(host_engine(), graph, {found});
    REQUIRE(result.get(found).size() == 1);
    const Landmark* points = result.get(found)[0].points;
    CHECK(points[0].u == doctest::Approx(24.0 / 64));
    CHECK(points[0].v == doctest::Approx(27.0 / 64));
    CHECK(points[1].u == doctest::Approx(100.0 / 256));
  }
}

}  // namespace marey::test
