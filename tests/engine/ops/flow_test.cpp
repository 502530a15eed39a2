#include "marey/flow.hpp"

#include "engine/ops/seeds.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// Texture that turns a little and moves, in two pyramids.
struct Pair {
  explicit Pair(Size frame) : size(frame) {}

  Size size;
  Graph graph;
  cv::Mat a = texture(size);
  Value<Pyramid> first = graph.add(BuildPyramid{4}, constant_image(graph, a));
  Value<Pyramid> second =
      graph.add(BuildPyramid{4}, constant_image(graph, warped(a, {1, -0.001, 1.2, 0.001, 1, -0.7, 0, 0, 1})));
  Value<FlowField> still = graph.state<FlowField>("still", {size, 2});
};

}  // namespace

TEST_SUITE("flow") {
  TEST_CASE("the stages of dense flow agree") {
    for (const auto& [size, level] : {std::pair{Size{321, 239}, 0},
                                      {{321, 239}, 1},
                                      {{700, 9}, 0},
                                      {{9, 300}, 0},
                                      {{35, 19}, 0},
                                      {{8, 8}, 0}}) {
      Pair p(size);
      const auto patches = frozen(p.graph, add_and_check(p.graph, ops::SearchPatches{level, {14, 6}}, p.first,
                                                         p.second, p.still, p.still));
      const auto rough =
          frozen(p.graph, add_and_check(p.graph, ops::Densify{level}, p.first, p.second, patches));
      add_and_check(p.graph, ops::SearchPatches{level, {14, 2}}, p.first, p.second, rough, p.still);
      add_and_check(p.graph, ops::RefineFlow{{0.3F, 1, 2, 1}, 3, 2}, p.first, p.second, rough);
      add_and_check(p.graph, ops::RefineFlow{{0.3F, 1, 2, 1}, 1, 1, 4}, p.first, p.second, rough);
      add_and_check(p.graph, ops::RefineFlow{{1, 0, 50, 0}, 2}, p.first, p.second, rough);
      for (const int radius : {2, int{max_window_radius}})
        add_and_check(p.graph, ops::SolveWindows{radius, 2}, p.first, p.second, rough);

      const auto coarse = frozen(p.graph, add_and_check(p.graph, ops::ResampleFlow{3, 0.15F}, rough));
      for (const int finer : {3, 2, 0}) add_and_check(p.graph, ops::ResampleFlow{finer}, coarse);
      const auto flow = frozen(p.graph, add_and_check(p.graph, ops::ExpandFlow{}, rough));
      add_and_check(
          p.graph, CheckFlow{}, flow,
          frozen(p.graph, p.graph.add(ops::ExpandFlow{}, add_flow(p.graph, p.second, p.first, {}).field)));
    }
  }

  TEST_CASE("the stages that match seeds agree") {
    for (const auto& [size, top] :
         {std::pair{Size{35, 19}, 1}, {{8, 8}, 0}, {{161, 119}, 1}, {{700, 9}, 0}, {{9, 300}, 0}}) {
      Pair p(size);
      const SeedGrid coarse = ops::seed_grid(size, top, 2), fine = ops::seed_grid(size, 0, 3);
      const auto features = [&](int level) {
        return frozen(p.graph, add_and_check(p.graph, ops::DescribePixels{level}, p.first, p.second));
      };
      const auto fit = [&](const ops::WeighSeeds& weigh, const Value<ops::SeedMatches>& matches) {
        const auto [samples, links] = add_and_check(p.graph, weigh, p.first, p.second, matches);
        return frozen(p.graph, add_and_check(p.graph, ops::FitAffine{weigh.grid.spacing},
                                             frozen(p.graph, samples), frozen(p.graph, links)));
      };
      add_and_check(p.graph, ops::ScanSeeds{ops::seed_grid(size, top, 9), {5, 3}}, features(top));
      const auto scanned = add_and_check(p.graph, ops::ScanSeeds{coarse}, features(top));
      const auto matches = frozen(p.graph, add_and_check(p.graph, ops::SearchSeeds{fine, coarse}, features(0),
                                                         scanned, fit({coarse}, scanned), p.still));
      add_and_check(p.graph, ops::ExpandSeeds{size, fine}, fit({fine, 1}, matches));
    }
  }

  TEST_CASE("affine models bridge a hole exactly, and stop at a broken link") {
    // Left of column 40 the flow is one plane, and right of it another. Only a frame of seeds has any weight.
    constexpr Size size{90, 50};
    const auto truth = [](int x, int y) {
      return x < 40 ? 3 + 0.5F * static_cast<float>(x) - 0.25F * static_cast<float>(y) : -20.0F;
    };
    std::vector<SampleSums> samples(size.area());
    std::vector<GridLinks> links(size.area());
    for (int at = 0; at < size.area(); ++at) {
      const int x = at % size.width, y = at / size.width;
      const float weight = std::min({x, y, size.width - 1 - x, size.height - 1 - y}) < 8 ? 1 : 0;
      samples[at] = {.weight = {weight}, .u = {weight * truth(x, y)}, .v = {weight * 7}};
      links[at] = {x == 0 || x == 40 ? 0 : 0.9F, y == 0 ? 0 : 0.9F};
    }
    for (const Engine* engine : both_engines()) {
      Graph graph;
      const auto models = graph.add(
          ops::FitAffine{2, 0.001F},
          graph.constant<Image<SampleSums>>("samples", size,
                                            ImageView<const SampleSums>{samples.data(), size}),
          graph.constant<Image<GridLinks>>("links", size, ImageView<const GridLinks>{links.data(), size}));
      const Pending result = run_once(*engine, graph, {models});
      for (const int x : {0, 20, 39, 40, 70}) {
        const AffineModel model = result.get(models)(x, 25);
        CHECK(std::abs(model.u.value - truth(x, 25)) < 0.01);
        CHECK(std::abs(model.u.x - (x < 40 ? 0.25 : 0)) < 0.001);
        CHECK(std::abs(model.v.value - 7) < 0.01);
      }
    }
  }

  TEST_CASE("bands of any number give the same bytes") {
    Pair p({200, 300});
    for (const FlowMethod method : {FlowMethod::match, FlowMethod::dis, FlowMethod::lk}) {
      const auto flow = add_flow(p.graph, p.first, p.second, {.method = method, .finest_level = 0}).flow;
      const Pending one = run_once(Engine({.devices = {"none"}, .threads = 1}), p.graph, {flow});
      const Pending many = run_once(Engine({.devices = {"none"}, .threads = 7}), p.graph, {flow});
      CHECK(cv::norm(as_mat(one.get(flow)), as_mat(many.get(flow)), cv::NORM_INF) == 0);
    }
  }
}

}  // namespace marey::test
