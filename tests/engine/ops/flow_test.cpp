#include "marey/flow.hpp"

#include "engine/ops/flow_evidence.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// Texture that turns a little and moves, in two pyramids.
struct Pair {
  explicit Pair(Size frame) : size(frame) {}

  /// As a constant, so that every instruction set starts from the same bytes.
  template <class Kind>
  Value<Kind> frozen(const Value<Kind>& value) {
    const Pending result = run_once(host_engine(), graph, {value});
    return graph.constant<Kind>("frozen", value.shape, result.get(value));
  }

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
      const auto patches = p.frozen(
          add_and_check(p.graph, ops::SearchPatches{level, {14, 6}}, p.first, p.second, p.still, p.still));
      const auto rough = p.frozen(add_and_check(p.graph, ops::Densify{level}, p.first, p.second, patches));
      add_and_check(p.graph, ops::SearchPatches{level, {14, 2}}, p.first, p.second, rough, p.still);
      add_and_check(p.graph, ops::RefineFlow{{0.3F, 1, 2, 1}, 3, 2}, p.first, p.second, rough);
      add_and_check(p.graph, ops::RefineFlow{{1, 0, 50, 0}, 2}, p.first, p.second, rough);
      for (const int radius : {2, int{max_window_radius}})
        add_and_check(p.graph, ops::SolveWindows{radius, 2}, p.first, p.second, rough);

      const auto coarse = p.frozen(add_and_check(p.graph, ops::ResampleFlow{3, 0.15F}, rough));
      for (const int finer : {3, 2, 0}) add_and_check(p.graph, ops::ResampleFlow{finer}, coarse);
      const auto flow = p.frozen(add_and_check(p.graph, ops::ExpandFlow{}, rough));
      add_and_check(p.graph, CheckFlow{}, flow,
                    p.frozen(p.graph.add(ops::ExpandFlow{}, add_flow(p.graph, p.second, p.first, {}).field)));

      const auto camera = p.graph.constant<Record<CameraMotion>>(
          "camera", {}, CameraMotion{{{1, 0, -0.4F, 0, 1, 0, 0, 0, 1}}, 1.02F, 9, camera_ok});
      const auto cells = constant_image(p.graph, texture(rough.shape.size(), 5));
      add_and_check(p.graph, ops::WeighByFlow{}, p.second, p.first, camera, camera, rough, cells, cells);
    }
  }

  TEST_CASE("bands of any number give the same bytes") {
    Pair p({200, 300});
    for (const FlowMethod method : {FlowMethod::dis, FlowMethod::lk}) {
      const auto flow = add_flow(p.graph, p.first, p.second, {.method = method, .finest_level = 0}).flow;
      const Pending one = run_once(Engine({.devices = {"none"}, .threads = 1}), p.graph, {flow});
      const Pending many = run_once(Engine({.devices = {"none"}, .threads = 7}), p.graph, {flow});
      CHECK(cv::norm(as_mat(one.get(flow)), as_mat(many.get(flow)), cv::NORM_INF) == 0);
    }
  }
}

}  // namespace marey::test
