#include <random>

#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {
namespace {

/// The same result as `Mix`, by way of two scratch buffers.
struct MixThroughScratch : Mix {
  void on_device(DeviceContext& device, OnDevice<Words> a, OnDevice<Words> b, OnDevice<Words> out) const {
    const DeviceMemory first = device.scratch<std::uint32_t>(a.shape);
    const DeviceMemory second = device.scratch<std::uint32_t>(a.shape + 50);
    const Program copy = dawdling_program("-DTURNS=0 -DADDED=0");
    device.launch(copy, "dawdle", Grid::covering(a.shape, 16), a, first);
    device.launch(copy, "dawdle", Grid::covering(a.shape, 16), b, second);
    Mix::on_device(device, {first, a.shape}, {second, a.shape}, out);
  }
};

/// Runs frames back to back, so that several are in flight, and compares them with the host's.
PipelineReport check_against_host(const Engine& engine, const Graph& graph, int length,
                                  const std::vector<Value<Words>>& outputs) {
  Pipeline pipeline = engine.compile(graph, {outputs.begin(), outputs.end()});
  Pipeline reference = host_engine().compile(graph, {outputs.begin(), outputs.end()});
  std::vector<Pending> results;
  for (std::uint32_t frame = 0; frame < 12; ++frame)
    results.push_back(pipeline.submit(counting_words(engine, length, frame)));
  for (std::uint32_t frame = 0; frame < results.size(); ++frame) {
    const Pending expected = reference.submit(counting_words(host_engine(), length, frame));
    for (const auto& output : outputs)
      REQUIRE((words_of(results[frame], output) == words_of(expected, output)));
  }
  return pipeline.report();
}

Engine copying_engine(std::map<std::string, Place> pins = {}) {
  EngineOptions options = on_test_device(Placement::device);
  options.tuning = {.route = Route::pinned};
  options.pins = std::move(pins);
  return Engine(options);
}

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a chain of 140 tasks needs the device memory of a few values") {
    constexpr int length = 4096;
    constexpr std::size_t value_bytes = 4 * length;
    const auto chain_bytes = [&](int count, int host_task_every) {
      Graph graph;
      const auto output =
          graph.repeat("layer", count, graph.input<Words>("words", length), [&](int i, auto in) {
            if (i % host_task_every == host_task_every - 1) in = graph.add(Inspect{[](auto) {}}, in);
            return graph.add(MixThroughScratch{{2}}, in, in);
          });
      return check_against_host(copying_engine(), graph, length, {output}).device_memory_bytes;
    };
    // The input and the output have a ring of five each. Two values and two scratch buffers are alive at
    // once.
    CHECK(chain_bytes(140, 1000) < 15 * value_bytes);
    CHECK(chain_bytes(140, 1000) == chain_bytes(4, 1000));
    // The values that go to the host and back share those two rings.
    CHECK(chain_bytes(140, 10) < 15 * value_bytes);
  }

  TEST_CASE("large random graphs give the host's results in reused device memory") {
    constexpr int length = 256, task_count = 60;
    for (unsigned seed = 0; seed < 24; ++seed) {
      CAPTURE(seed);
      std::mt19937 random(seed);
      Graph graph;
      std::vector values{graph.input<Words>("words", length)};
      std::map<std::string, Place> pins;
      // Mostly recent values, so that lifetimes are short and memory is reused often.
      const auto pick = [&] {
        const std::size_t reach = random() % 5 == 0 ? values.size() : std::min<std::size_t>(values.size(), 4);
        const auto value = values[values.size() - 1 - random() % reach];
        return seed % 2 == 1 && random() % 12 == 0 ? graph.previous(value) : value;
      };
      for (int task = 0; task < task_count; ++task) {
        const std::string name = std::to_string(task);
        if (random() % 24 < seed % 8) pins[name + "/mix"] = random() % 3 == 0 ? Place::split : Place::host;
        const Mix mix{static_cast<std::uint32_t>(2 * (random() % 9))};
        const auto a = pick(), b = pick();
        values.push_back(graph.repeat(name, 1, a, [&](int, auto) {
          return random() % 2 == 0 ? graph.add(mix, a, b) : graph.add(MixThroughScratch{mix}, a, b);
        }));
      }
      check_against_host(copying_engine(pins), graph, length,
                         {values[task_count], values[task_count - 1], values[task_count / 2], values[7]});
    }
  }
}

}  // namespace marey::test
