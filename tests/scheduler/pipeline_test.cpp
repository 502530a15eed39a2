#include <thread>

#include "marey/pyramid.hpp"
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

}  // namespace

TEST_SUITE("scheduler") {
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
      CHECK(places.size() < 100);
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

  TEST_CASE("an image on its side is refused, though it has the right number of bytes") {
    Graph graph;
    const auto pyramid = graph.add(BuildPyramid{1}, graph.input<GreyImage>("frame", {48, 32}));
    Pipeline pipeline = host_engine().compile(graph, {pyramid});
    const auto turned = host_engine().allocate<GreyImage>({32, 48});
    CHECK_SAYS(error_of([&] { pipeline.submit(turned); }), "has 48 rows");
    CHECK_SAYS(error_of([&] { pipeline.submit(turned.view()); }), "has 48 rows");

    // The same bytes and rows, as other pixels or as another kind.
    const auto floats = host_engine().allocate<Image<float>>({12, 32});
    CHECK_SAYS(error_of([&] { pipeline.submit(floats); }),
               "'frame' is of type marey::ImageView<float const>");
    CHECK_SAYS(error_of([&] { pipeline.submit(floats.view()); }),
               "built for marey::ImageView<unsigned char const>");
    CHECK_SAYS(error_of([&] {
                 pipeline.submit(host_engine().allocate<Image<std::int8_t>>({48, 32}));
               }),
               "is of type");
    CHECK_SAYS(error_of([&] { pipeline.submit(host_engine().allocate<Array<std::uint8_t>>(48 * 32)); }),
               "is of type");

    struct Mask : GreyImage {};
    const std::vector<std::uint8_t> pixels(64 * 32, 9);
    const Pending result = pipeline.submit(ImageView<const std::uint8_t>{pixels.data(), {48, 32}, 64});
    CHECK(result.get(pyramid)[1](3, 3) == 9);
    CHECK(error_of([&] { pipeline.submit(host_engine().allocate<Mask>({48, 32})); }).empty());
  }

  TEST_CASE("an input of any kind must have its shape") {
    Graph graph;
    graph.input<Pyramid>("pyramid", {{48, 32}, 1});
    const auto words = graph.input<Words>("words", 4);
    Pipeline pipeline = host_engine().compile(graph, {graph.add(Mix{}, words, words)});
    const auto submit = [&](Size size) {
      pipeline.submit(host_engine().allocate<Pyramid>({size, 1}), counting_words(host_engine(), 4, 0));
    };
    REQUIRE(Pyramid::bytes({{48, 32}, 1}) == Pyramid::bytes({{32, 48}, 1}));
    CHECK_SAYS(error_of([&] { submit({32, 48}); }), "another shape");
    CHECK(error_of([&] { submit({48, 32}); }).empty());
  }

  TEST_CASE("a pin must name a task of its graph or of an earlier one, unless the engine allows otherwise") {
    Graph mixing, keeping;
    const auto words = mixing.input<Words>("words", 4);
    const auto mixed = mixing.add(Mix{}, words, words);
    const auto odd = keeping.add(KeepOdd{4}, keeping.input<Words>("words", 4));
    const auto error_on = [](const Engine& engine, const Graph& graph, ValueId output) {
      return error_of([&] { std::ignore = engine.compile(graph, {output}); });
    };
    EngineOptions options{.devices = {"none"}, .pins = {{"mix", Place::host}}};
    CHECK_SAYS(error_on(Engine(options), keeping, odd), "cannot pin 'mix': the tasks are keep_odd");
    const Engine engine(options);
    CHECK(error_on(engine, mixing, mixed).empty());
    CHECK(error_on(engine, keeping, odd).empty());
    options.allows_unused_pins = true;
    CHECK(error_on(Engine(options), keeping, odd).empty());
  }
}

}  // namespace marey::test
