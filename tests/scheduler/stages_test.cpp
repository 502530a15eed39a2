#include <set>

#include "tests/faults/faults.hpp"
#include "tests/scheduler/random_graph.hpp"

namespace marey::test {
namespace {

/// Three loops through state, one after another, of five tasks each.
Value<Words> add_three_loops(Graph& graph, int words) {
  const auto input = graph.input<Words>("words", words);
  return graph.repeat("loop", 3, input, [&](int /*loop*/, const Value<Words>& earlier) {
    const auto state = graph.state<Words>("state", words);
    const auto last = graph.repeat("link", 5, state, [&](int link, const Value<Words>& value) {
      return graph.add(Mix{3U + link}, value, earlier);
    });
    graph.carry(state, last);
    return graph.add(Mix{}, last, graph.previous(earlier));
  });
}

EngineOptions on_three_queues(Placement placement) {
  EngineOptions options = on_test_device(placement);
  options.tuning = {.route = Route::pinned, .compute_queues = 3};
  return options;
}

std::set<std::string> compute_lanes(int words) {
  const auto trace = std::make_shared<Trace>();
  EngineOptions options = on_three_queues(Placement::device);
  options.observer = trace;
  const Engine engine(options);
  Graph graph;
  const auto output = add_three_loops(graph, words);
  engine.compile(graph, {output}).submit(counting_words(engine, words, 0)).wait();
  std::set<std::string> lanes;
  for (const Span& span : trace->spans()) {
    if (span.kind == Span::Kind::step) lanes.insert(span.lane);
  }
  return lanes;
}

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a large list comes back whole as it grows and shrinks, and without its spare capacity") {
    constexpr int words = 1 << 18;
    Graph graph;
    const auto odd = graph.add(KeepOdd{words}, graph.input<Words>("words", words));
    const Engine engine(on_three_queues(Placement::device));
    Pipeline pipeline = engine.compile(graph, {odd});
    long downloaded = 0;
    for (const int count : {words, 10, 0, 9000, 200000, 5, 7}) {
      const auto input = engine.allocate<Words>(words);
      for (int i = 0; i < words; ++i) input.view()[i] = i < count ? 2 * (i + count) + 1 : 0;
      const long before = marey_copied_bytes();
      const Pending result = pipeline.submit(input);
      CHECK(std::ranges::equal(result.get(odd), input.view().first(count)));
      downloaded = marey_copied_bytes() - before - 4L * words;
    }
    CHECK(downloaded < 40000);
  }

  TEST_CASE("each loop through state gets a queue, unless much data passes between them") {
    CHECK(compute_lanes(100) ==
          std::set<std::string>{"device compute", "device compute/2", "device compute/3"});
    CHECK(compute_lanes(5 << 20).size() == 3);  // Carried values have their buffers anyway.

    Graph graph;
    const auto input = graph.input<Words>("words", 9 << 20);
    const auto wide = graph.repeat(
        "link", 4, input, [&](int /*link*/, const auto& value) { return graph.add(Mix{}, value, input); });
    const auto state = graph.state<Words>("state", 4);
    const auto narrow = graph.repeat(
        "link", 4, state, [&](int /*link*/, const auto& value) { return graph.add(Mix{}, value, wide); });
    graph.carry(state, narrow);
    const auto trace = std::make_shared<Trace>();
    EngineOptions options = on_three_queues(Placement::device);
    options.observer = trace;
    const Engine engine(options);
    engine.compile(graph, {narrow}).submit(counting_words(engine, input.shape, 0)).wait();
    CHECK(std::ranges::count(trace->spans(), Span::Kind::step, &Span::kind) == 1);
  }

  TEST_CASE("frames on several queues give the serial result") {
    constexpr int words = 20000, frames = 200;
    Graph graph;
    const auto output = add_three_loops(graph, words);
    const Engine engine(on_three_queues(Placement::device));
    Pipeline pipeline = engine.compile(graph, {output}), reference = host_engine().compile(graph, {output});
    std::vector<Pending> results;
    for (int frame = 0; frame < frames; ++frame)
      results.push_back(pipeline.submit(counting_words(engine, words, frame)));
    for (int frame = 0; frame < frames; ++frame)
      REQUIRE((words_of(results[frame], output) ==
               words_of(reference.submit(counting_words(engine, words, frame)), output)));

    for (unsigned seed = 0; seed < 40; ++seed) {
      CAPTURE(seed);
      RandomGraph g(seed);
      EngineOptions options = on_three_queues(seed % 2 == 0 ? Placement::device : Placement::dop);
      if (seed % 4 == 1) options.pins = g.random_pins();
      const Engine own(options);
      Pipeline random = g.compile(own);
      g.check_frames(own, random, 40);
    }
  }
}

}  // namespace marey::test
