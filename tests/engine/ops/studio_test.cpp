// Silhouettes from colour, and occupancy from silhouettes.
#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/occupancy.h"
#include "engine/ops/join_bytes.hpp"
#include "engine/ops/occupancy.hpp"
#include "engine/ops/silhouettes.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/walker_views.hpp"

namespace marey::test {
namespace {

/// A greenish wall with some texture.
cv::Mat wall(Size size) {
  cv::Mat colour;
  cv::merge(std::vector<cv::Mat>{texture(size, 1) * 0.2 + 90, texture(size, 1) * 0.2 + 140,
                                 texture(size, 2) * 0.1 + 100},
            colour);
  return colour;
}

cv::Mat with_noise(const cv::Mat& image, double sigma) {
  cv::Mat noise(image.size(), CV_16SC3), noisy;
  cv::RNG(5).fill(noise, cv::RNG::NORMAL, 0, sigma);
  cv::add(image, noise, noisy, cv::noArray(), CV_8U);
  return noisy;
}

/// Frames in front of the wall, as constants.
struct Views {
  explicit Views(const std::vector<cv::Mat>& frames) {
    std::vector<Size> sizes;
    for (const cv::Mat& frame : frames) sizes.push_back({frame.cols, frame.rows});
    const ImageSetShape shape(sizes);
    std::vector<Bgr> now(shape.pixels());
    std::vector<BackgroundPixel> empty(shape.pixels());
    for (int view = 0; view < shape.count(); ++view) {
      frames[view].copyTo(as_mat(ColourSet::View{now.data(), shape}[view]));
      cv::merge(std::vector<cv::Mat>{wall(sizes[view]), texture(sizes[view], 3) / 64},
                as_mat(BackgroundSet::View{empty.data(), shape}[view]));
    }
    colour = graph.constant<ColourSet>("views", shape, ColourSet::ConstView{now.data(), shape});
    backgrounds =
        graph.constant<BackgroundSet>("empty", shape, BackgroundSet::ConstView{empty.data(), shape});
    places = graph.constant<Array<ImagePlace>>("places", shape.count(), ops::places_of(shape));
  }

  Graph graph;
  Value<ColourSet> colour;
  Value<BackgroundSet> backgrounds;
  Value<Array<ImagePlace>> places;
};

struct Carved {
  static constexpr GridCounts counts{45, 38, 42};
  static constexpr GridPlace place{{-0.2F, -0.7F, -0.05F}, 0.045F};

  explicit Carved(int views) : walker(views) {}

  template <class Add>
  Value<Voxels> add(const Add& add_to_graph, ops::FuseOccupancy fuse) {
    return add_to_graph(
        fuse, graph.constant<GreySet>("images", walker.images.shape, walker.images.view()),
        graph.constant<Array<Camera>>("cameras", walker.images.shape.count(), walker.setup.cameras),
        graph.constant<Record<GridPlace>>("place", {}, place));
  }

  std::vector<std::uint8_t> grid(FusionRule rule) {
    const auto voxels = add([&](const auto&... all) { return graph.add(all...); }, {counts, rule});
    const Pending result = run_once(host_engine(), graph, {voxels});
    return {result.get(voxels).begin(), result.get(voxels).end()};
  }

  static int index_of(Vec3 point) {
    int index = 0;
    for (const int axis : {2, 1, 0})
      index = index * counts.at(axis) + cvRound((point[axis] - place.first[axis]) / place.spacing);
    return index;
  }

  WalkerViews walker;
  Graph graph;
};

double litres(const std::vector<std::uint8_t>& grid) {
  return 1000 * std::pow(Carved::place.spacing, 3) * cv::countNonZero(cv::Mat(grid) > 127);
}

}  // namespace

TEST_SUITE("studio") {
  TEST_CASE("exposure and silhouettes agree, on views of any sizes together") {
    std::vector<cv::Mat> frames;
    for (const Size size : awkward_sizes) {
      cv::Mat frame = with_noise(wall(size) * 0.8, 3);
      frame.setTo(cv::Scalar{40, 60, 200}, texture(size, 7, 3) > 150);
      cv::blur(frame, frames.emplace_back(), {3, 3});
    }
    Views v(frames);
    const auto exposures = add_and_check(v.graph, ops::MeasureExposure{}, v.colour, v.backgrounds, v.places);
    add_and_check(v.graph, ops::ExtractSilhouettes{}, v.colour, v.backgrounds, v.places, exposures);
  }

  TEST_CASE("images of any number and size are joined into a set, alike on host and device") {
    Graph graph;
    std::vector<cv::Mat> pictures;
    std::vector<Value<GreyImage>> images;
    for (const Size size : {Size{2, 2}, Size{37, 19}, Size{64, 16}, Size{5, 3}, Size{130, 41}}) {
      pictures.push_back(texture(size, size.width));
      images.push_back(graph.constant<GreyImage>("image", size, as_view(pictures.back())));
      const auto set = ops::add_image_set(graph, images);
      const Pending result = run_once(host_engine(), graph, {set});
      for (int i = 0; i < std::ssize(images); ++i)
        CHECK(cv::norm(as_mat(result.get(set)[i]), pictures[i]) == 0);
    }
    const auto bytes = [&](int count) {
      return graph.constant<ops::JoinBytes::Bytes>("bytes", count,
                                                   std::span(pictures.back().data + count, count));
    };
    add_and_check(graph, ops::JoinBytes{48, 1056}, bytes(37), bytes(1000));
    add_and_check(graph, ops::JoinBytes{16, 16}, bytes(3), bytes(3));
  }

  TEST_CASE(
      "at any exposure a subject is white up to its blurred edge, a shadow is grey, and the rest black") {
    const cv::Rect subject{40, 30, 60, 90}, shadow{140, 100, 50, 30};
    for (const cv::Scalar& gain : {cv::Scalar::all(1), cv::Scalar::all(0.6), cv::Scalar{1.3, 1.2, 1.05}}) {
      cv::Mat cover = cv::Mat::zeros(150, 200, CV_32F), frame = wall({200, 150});
      cover(subject) = 1;
      cv::GaussianBlur(cover, cover, {}, 1);
      frame(shadow) *= 0.7;
      cv::blendLinear(frame, cv::Mat(frame.size(), CV_8UC3, {30, 30, 150}), cv::Mat(1 - cover), cover, frame);
      cv::multiply(frame, gain, frame);

      Views v(std::vector{with_noise(frame, 2)});
      const auto exposures = v.graph.add(ops::MeasureExposure{}, v.colour, v.backgrounds, v.places);
      const auto masks = v.graph.add(ops::ExtractSilhouettes{}, v.colour, v.backgrounds, v.places, exposures);
      const Pending result = run_once(host_engine(), v.graph, {exposures, masks});
      for (int c = 0; c < 3; ++c) CHECK(std::abs(result.get(exposures)[0].gain[c] - gain[c]) < 0.03);

      const cv::Mat mask = as_mat(result.get(masks)[0]).clone();
      CHECK(cv::mean(mask(subject))[0] > 240);
      CHECK(cv::countNonZero(mask > 127) == doctest::Approx(subject.area()).epsilon(0.06));
      CHECK(cv::mean(mask(shadow))[0] > 50);
      CHECK(cv::mean(mask(shadow))[0] < 110);
      CHECK(cv::mean(mask.colRange(110, 130))[0] < 2);
    }
  }

  TEST_CASE("occupancy agrees under every rule") {
    for (const GridCounts counts : {Carved::counts, {1, 1, 1}, {33, 1, 7}}) {
      for (const FusionRule rule : {FusionRule{1, 1, 0}, {1, 0, 1}, {0, 0, 0}, {0, 0, 1}}) {
        Carved c(5);
        c.add([&](const auto&... all) { return add_and_check(c.graph, all...); }, {counts, rule});
      }
    }
  }

  TEST_CASE("ruling out whole bricks changes no voxel, also through a strong lens") {
    for (const FusionRule rule : {FusionRule{1, 1, 0}, {1, 0, 1}, {0, 0, 0}}) {
      Carved c(5);
      c.walker.setup.cameras[1].distortion[0] = 0.6F;
      const auto grid = c.grid(rule);
      const auto [nx, ny, nz] = Carved::counts;
      int wrong = 0, occupied = 0;
      for (int i = 0; i < nx * ny * nz; ++i) {
        const auto centre = math::voxel_centre(Carved::place, math::to_real(i % nx),
                                               math::to_real(i / nx % ny), math::to_real(i / nx / ny));
        math::Fusion fusion = math::no_views(rule);
        for (const Camera& camera : c.walker.setup.cameras)
          fusion = math::with_view(fusion, rule, &camera, c.walker.images.view().data,
                                   math::camera_point(&camera, centre));
        const int byte = math::occupancy_byte(fusion, rule, 5);
        wrong += byte > 8 && grid[i] == 0 ? 1 : 0;
        occupied += byte > 127 ? 1 : 0;
      }
      CHECK(occupied > 500);
      CHECK(wrong == 0);
    }
  }

  TEST_CASE("the hull holds the walker and little else, and the occupancy grid outvotes one bad view") {
    Carved c(6);
    const Joints joints = demo::walker_at(0.3).joints;
    const auto plain = c.grid({0, 0, 0});
    for (const int joint :
         {int{body::pelvis_joint}, int{body::neck_joint}, body::left_leg + 1, body::right_leg + 1})
      CHECK(plain.at(Carved::index_of(joints.at(joint))) > 200);
    CHECK(litres(plain) > 55);
    CHECK(litres(plain) < 110);

    as_mat(c.walker.images.view()[2]) = 0;
    CHECK(litres(c.grid({0, 0, 0})) == 0);
    CHECK(litres(c.grid({1, 0, 0})) == 0);
    CHECK(litres(c.grid({1, 1, 0})) == doctest::Approx(litres(plain)).epsilon(0.25));
    as_mat(c.walker.images.view()[4]) = 0;
    CHECK(litres(c.grid({1, 1, 0})) == 0);
  }

  TEST_CASE("what one view cuts off stays if the outside is unknown, and goes if it is empty") {
    Carved c(4);
    c.walker.setup.cameras[0].height = 75;
    const int knee = Carved::index_of(demo::walker_at(0.3).joints[body::left_leg + 1]);
    CHECK(c.grid({0, 0, 0}).at(knee) > 200);
    CHECK(c.grid({0, 0, 1}).at(knee) == 0);
  }
}

}  // namespace marey::test
