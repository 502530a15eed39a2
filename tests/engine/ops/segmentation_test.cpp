#include "engine/ops/segmentation.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/imgproc/detail/gcgraph.hpp>

#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// The three planes of a `CutGraph`.
struct CutPlanes {
  cv::Mat1f gains, right, down;

  [[nodiscard]] double energy(const cv::Mat1b& mask) const {
    double sum = 0;
    for (int y = 0; y < mask.rows; ++y) {
      for (int x = 0; x < mask.cols; ++x) {
        sum -= mask(y, x) != 0 ? gains(y, x) : 0;
        sum += x + 1 < mask.cols && mask(y, x) != mask(y, x + 1) ? right(y, x) : 0;
        sum += y + 1 < mask.rows && mask(y, x) != mask(y + 1, x) ? down(y, x) : 0;
      }
    }
    return sum;
  }

  /// By OpenCV's augmenting paths.
  [[nodiscard]] cv::Mat1b exact_cut() const {
    const int count = static_cast<int>(gains.total());
    cv::detail::GCGraph<double> graph(count, 4 * count);
    for (int i = 0; i < count; ++i)
      graph.addTermWeights(graph.addVtx(), std::max(gains(i), 0.0F), std::max(-gains(i), 0.0F));
    for (int i = 0; i < count; ++i) {
      if (right(i) > 0) graph.addEdges(i, i + 1, right(i), right(i));
      if (down(i) > 0) graph.addEdges(i, i + gains.cols, down(i), down(i));
    }
    graph.maxFlow();
    cv::Mat1b mask(gains.size());
    for (int i = 0; i < count; ++i) mask(i) = graph.inSourceSegment(i) ? 255 : 0;
    return mask;
  }
};

}  // namespace

TEST_SUITE("segment") {
  TEST_CASE("the steps of a segmentation agree") {
    for (const Size size : {Size{33, 7}, {1, 1}, {161, 119}, {16, 300}, {700, 9}}) {
      Graph graph;
      const auto colour = graph.constant<ColourImage>("colour", size, as_view<Bgr>(colour_texture(size)));
      const auto grey = constant_image(graph, texture(size));
      cv::Mat marks(size.height, size.width, CV_8U, cv::Scalar(hint_unknown));
      marks.setTo(hint_background, texture(size, 4, 3) < 90);
      marks.setTo(hint_object, texture(size, 4, 3) > 190);
      const auto hints = constant_image(graph, marks);

      const auto barriers = add_and_check(graph, ops::BarrierDistance{1 + size.height % 3}, colour, hints);
      const auto [first_priors, first_shares] =
          add_and_check(graph, ops::ObjectPrior{{15, 4, 0.02F, 0.03F, 0.1F, 0.05F, 1}}, hints, barriers);
      const auto priors = frozen(graph, first_priors);
      const auto shares = frozen(graph, first_shares);
      const auto none = graph.state<Record<ColourModel>>("none");
      const auto greys =
          frozen(graph, add_and_check(graph, ops::LearnColours<uchar>{{31, 0, 2}}, grey, shares, none));
      const auto colours =
          frozen(graph, add_and_check(graph, ops::LearnColours<Bgr>{{128, 0.5F, 3}}, colour, shares, greys));
      const CutEnergy energy{1, 0.5F, 3, 0.1F, 10};
      add_and_check(graph, ops::BuildCutGraph<uchar>{energy}, grey, priors, greys);
      const auto terms =
          frozen(graph, add_and_check(graph, ops::BuildCutGraph<Bgr>{energy}, colour, priors, colours));
      add_and_check(graph, ops::SolveCut{{0.3F, 0}, 1, false}, terms, shares);
      add_and_check(graph, ops::SolveCut{{0.3F, 1}, 3}, terms, shares);
    }
  }

  TEST_CASE("the solver reaches the minimum cut of augmenting paths, on any number of threads") {
    constexpr Size size{97, 130};
    cv::Mat1f planes(3 * size.height, size.width);
    CutPlanes grid{planes.rowRange(0, size.height), planes.rowRange(size.height, 2 * size.height),
                   planes.rowRange(2 * size.height, 3 * size.height)};
    cv::RNG random(1);
    random.fill(planes, cv::RNG::UNIFORM, 0.05, 2);
    random.fill(grid.gains, cv::RNG::NORMAL, 0, 1);
    cv::add(grid.gains, texture(size, 2, 5) / 100.0, grid.gains, cv::noArray(), CV_32F);
    grid.gains -= 1;
    grid.right.col(size.width - 1) = 0;
    grid.down.row(size.height - 1) = 0;
    const cv::Mat1b exact = grid.exact_cut();
    REQUIRE(cv::mean(exact)[0] > 50);
    REQUIRE(cv::mean(exact)[0] < 230);

    for (const Engine& engine :
         {host_engine(), Engine({.devices = {"none"}, .threads = 7}), device_engine()}) {
      Graph graph;
      const auto shares = graph.add(
          ops::SolveCut{{0.3F, 0}, 100, false},
          graph.constant<ops::CutGraph>("terms", {size.width, 3 * size.height}, as_view<float>(planes)),
          graph.state<GreyImage>("start", size));
      const Pending result = run_once(engine, graph, {shares});
      const cv::Mat1b found = as_mat(result.get(shares)) > 127;
      CHECK(grid.energy(found) - grid.energy(exact) < 0.1);
      CHECK(cv::countNonZero(found != exact) < 0.003 * size.width * size.height);
    }
  }
}

}  // namespace marey::test
