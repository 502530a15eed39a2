#include <random>
#include <thread>

#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {
namespace {

constexpr int length = 100;

/// Each frame's output depends on every frame before it.
struct Accumulator {
  Accumulator() { graph.carry(sum, total); }

  Graph graph;
  Value<Words> input = graph.input<Words>("words", length);
  Value<Words> sum = graph.state<Words>("sum", length);
  Value<Words> total = graph.add(Mix{}, sum, input);
};

std::vector<std::uint32_t> run_frames(const Engine& engine, Pipeline& pipeline, const Value<Words>& output,
                                      int first, int count) {
  std::optional<Pending> last;
  for (int frame = first; frame < first + count; ++frame)
    last = pipeline.submit(counting_words(engine, length, frame));
  return words_of(*last, output);
}

/// A random graph with state, beside the results that evaluating it in order gives.
struct RandomGraph {
  explicit RandomGraph(unsigned seed) : random(seed) {
    values = {graph.input<Words>("words", length), graph.state<Words>("a", length),
              graph.state<Words>("b", length)};
    for (int task = 0; task < 12; ++task) {
      const Node& node =
          nodes.emplace_back(Node{{static_cast<std::uint32_t>(random() % 9), random() % 2 == 0 ? 1 : 1000},
                                  random() % values.size(),
                                  random() % values.size()});
      values.push_back(graph.add(node.mix, values[node.a], values[node.b]));
    }
    carried = {3 + random() % 6, 9 + random() % 6};
    graph.carry(values[1], values[carried[0]]);
    graph.carry(values[2], values[carried[1]]);
    expected.assign(values.size(), std::vector<std::uint32_t>(length));
  }

  void evaluate(Words::ConstView input) {
    expected[0].assign(input.begin(), input.end());
    expected[1] = expected[carried[0]], expected[2] = expected[carried[1]];
    std::vector<std::vector<std::byte>> scratch;
    HostContext host(scratch);
    for (std::size_t i = 0; i < nodes.size(); ++i)
      nodes[i].mix.on_host(host, expected[nodes[i].a], expected[nodes[i].b], expected[3 + i]);
  }

  struct Node {
    Mix mix;
    std::size_t a, b;
  };
  std::mt19937 random;
  Graph graph;
  std::vector<Value<Words>> values;
  std::vector<Node> nodes;
  std::array<std::size_t, 2> carried{};
  std::vector<std::vector<std::uint32_t>> expected;
};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE(
      "random graphs with state give the serial result under every placement, with and without overlap") {
    for (const Placement placement :
         {Placement::host, Placement::dop, Placement::device, Placement::automatic}) {
      for (const bool overlap : {true, false}) {
        const Engine engine({.device = std::to_string(device_engine().device()->index),
                             .placement = placement,
                             .overlap = overlap});
        for (unsigned seed = 0; seed < 12; ++seed) {
          RandomGraph g(seed);
          Pipeline pipeline = engine.compile(g.graph, {g.values[14], g.values[10]});
          std::vector<Pending> results;  // All are held, far more than can be in flight.
          results.reserve(20);
          for (int frame = 0; frame < 20; ++frame)
            results.push_back(pipeline.submit(counting_words(engine, length, frame)));
          for (int frame = 0; frame < 20; ++frame) {
            g.evaluate(counting_words(engine, length, frame).view());
            INFO("seed ", seed, ", frame ", frame, ", placement ", static_cast<int>(placement));
            REQUIRE(words_of(results[frame], g.values[14]) == g.expected[14]);
            REQUIRE(words_of(results[frame], g.values[10]) == g.expected[10]);
          }
        }
      }
    }
  }

  TEST_CASE("a snapshot replays frames, also on another engine, and leaves held results alone") {
    const Accumulator a;
    for (const Engine* first : both_engines()) {
      Pipeline pipeline = first->compile(a.graph, {a.total});
      run_frames(*first, pipeline, a.total, 0, 7);
      const Snapshot snapshot = pipeline.save();
      const Pending held = pipeline.submit(counting_words(*first, length, 7));
      const auto before = words_of(held, a.total);
      pipeline.restore(snapshot);
      CHECK(words_of(held, a.total) == before);
      const auto expected = run_frames(*first, pipeline, a.total, 7, 6);

      for (const Engine* second : both_engines()) {
        Pipeline other = second->compile(a.graph, {a.total});
        CHECK(run_frames(*second, other, a.total, 7, 6) != expected);
        other.restore(snapshot);
        CHECK(run_frames(*second, other, a.total, 7, 6) == expected);
      }
    }
  }

  TEST_CASE("state that nothing is carried into keeps what it is set to, and previous() lags by a frame") {
    for (const Engine* engine : both_engines()) {
      Graph graph;
      const auto input = graph.input<Words>("words", length);
      const auto setting = graph.state<Words>("setting", length);
      const auto sum = graph.add(Mix{1}, graph.previous(input), setting);
      Pipeline pipeline = engine->compile(graph, {sum});
      CHECK(run_frames(*engine, pipeline, sum, 50, 1)[0] == 0);
      pipeline.set(setting, std::vector<std::uint32_t>(length, 1000));
      CHECK(run_frames(*engine, pipeline, sum, 60, 9)[0] == 1067);
    }
  }

  TEST_CASE("a loop's iterations run in order and share a row of the report") {
    for (const Engine* engine : both_engines()) {
      Graph graph;
      const auto zeros = graph.constant<Words>("zeros", length, std::vector<std::uint32_t>(length));
      const auto product = graph.repeat(
          "loop", 5, graph.input<Words>("words", length),
          [&](std::uint32_t i, const Value<Words>& words) { return graph.add(Mix{i + 1}, words, zeros); });
      Pipeline pipeline = engine->compile(graph, {product});
      CHECK(run_frames(*engine, pipeline, product, 1, 1)[1] == 240);
      const auto tasks = pipeline.report().tasks;
      REQUIRE(tasks.size() == 1);
      CHECK(tasks[0].name == "loop/mix");
      CHECK(tasks[0].calls == 5);
      CHECK(tasks[0].ms > 0);
    }
  }

  TEST_CASE("lists carry their length and flag an overflow, and empty arrays pass through") {
    for (const Engine* engine : both_engines()) {
      for (const int count : {0, 6, 10, 12}) {
        Graph graph;
        const auto input = graph.input<Words>("words", count);
        const auto odd = graph.add(KeepOdd{5}, input);
        const Pending result = engine->compile(graph, {odd, graph.add(Mix{}, input, input)})
                                   .submit(counting_words(*engine, count, 0));
        CHECK(result.get(odd).size() == std::min(count / 2, 5));
        CHECK(result.get(odd).overflowed() == (count == 12));
        if (count > 0) CHECK(result.get(odd)[2] == 5);
      }
    }
  }

  TEST_CASE("submit returns while earlier frames are still at work") {
    std::promise<void> release;
    Graph graph;
    const auto held = graph.add(Inspect{[gate = release.get_future().share()](auto) { gate.wait(); }},
                                graph.input<Words>("words", length));
    Pipeline pipeline = host_engine().compile(graph, {held});
    std::vector<Pending> results;
    while (std::ssize(results) < pipeline.depth())
      results.push_back(pipeline.submit(counting_words(host_engine(), length, 5)));
    CHECK(results.size() >= 3);
    CHECK_FALSE(results.front().ready());
    release.set_value();
    CHECK(results.back().get(held)[0] == 5);
  }

  TEST_CASE("a task's exception reaches its frame, and through state the later ones until a restore") {
    const Inspect fails_on_13{[](Words::ConstView words) {
      if (words[0] == 13) throw Error("unlucky");
    }};
    for (const Engine* engine : both_engines()) {
      for (const bool has_state : {false, true}) {
        Graph graph;
        const auto checked = graph.add(fails_on_13, graph.input<Words>("words", length));
        const auto output = graph.add(Mix{}, checked, has_state ? graph.previous(checked) : checked);
        Pipeline pipeline = engine->compile(graph, {output});
        const Snapshot start = pipeline.save();
        const auto submit = [&](std::uint32_t first) {
          return pipeline.submit(counting_words(*engine, length, first));
        };
        const std::array results{submit(12), submit(13), submit(14)};
        CHECK(error_of([&] { results[0].wait(); }).empty());
        CHECK(error_of([&] { results[1].wait(); }) == "unlucky");
        CHECK(error_of([&] { results[2].wait(); }) == (has_state ? "unlucky" : ""));
        pipeline.restore(start);
        CHECK(error_of([&] { submit(15).wait(); }).empty());
      }
    }
  }

  TEST_CASE("eight pipelines on eight threads each equal their solo run") {
    const Accumulator a;
    for (const Engine* engine : both_engines()) {
      const auto run = [&](int first) {
        Pipeline pipeline = engine->compile(a.graph, {a.total});
        return run_frames(*engine, pipeline, a.total, first, 50);
      };
      std::array<std::future<std::vector<std::uint32_t>>, 8> together;
      for (int i = 0; i < 8; ++i) together.at(i) = std::async(std::launch::async, run, i);
      for (int i = 0; i < 8; ++i) CHECK(together.at(i).get() == run(i));
    }
  }

  TEST_CASE("a long run recycles a few blocks") {
    const Accumulator a;
    for (const Engine* engine : both_engines()) {
      Pipeline pipeline = engine->compile(a.graph, {a.total});
      std::vector<const void*> places;
      for (int frame = 0; frame < 500; ++frame) {
        const Pending result = pipeline.submit(counting_words(*engine, length, frame));
        if (std::ranges::count(places, result.get(a.total).data()) == 0)
          places.push_back(result.get(a.total).data());
      }
      CHECK(places.size() < 20);
    }
  }

  TEST_CASE("misuse is named") {
    Accumulator a;
    CHECK_SAYS(error_of([&] { a.graph.carry(a.sum, a.input); }), "already");
    CHECK_SAYS(error_of([&] { a.graph.carry(a.input, a.total); }), "not state");
    CHECK_SAYS(error_of([&] { a.graph.carry(a.graph.state<Words>("short", 3), a.input); }), "shapes differ");
    CHECK_SAYS(error_of([&] { a.graph.add(Mix{}, a.input, Value<Words>{}); }), "did not make it");

    const Accumulator b;
    CHECK_SAYS(error_of([&] { std::ignore = host_engine().compile(b.graph, {b.input}); }),
               "no task writes it");
    Pipeline pipeline = host_engine().compile(b.graph, {b.total});
    CHECK_SAYS(error_of([&] { pipeline.submit(); }), "takes 1 inputs");
    CHECK_SAYS(error_of([&] { pipeline.submit(counting_words(host_engine(), 3, 0)); }), "input 'words'");
    CHECK_SAYS(error_of([&] { pipeline.restore({}); }), "another graph");
    const Pending result = pipeline.submit(counting_words(host_engine(), length, 0));
    CHECK_SAYS(error_of([&] { std::ignore = result.get(b.sum); }), "not among the outputs");
  }
}

}  // namespace marey::test
