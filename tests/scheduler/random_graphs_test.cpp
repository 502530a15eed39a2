#include <opencv2/imgcodecs.hpp>

#include "tests/faults/faults.hpp"
#include "tests/scheduler/random_graph.hpp"
#include "tests/support/moving_scene.hpp"

namespace marey::test {
namespace {

void check_random_graphs(EngineOptions options, bool with_pins, unsigned seeds = 8) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    RandomGraph g(seed, seed % 4 != 3);
    if (with_pins) options.pins = g.random_pins();
    options.overlap = seed % 3 != 2;
    const Engine engine(options);
    Pipeline pipeline = g.compile(engine);
    g.check_frames(engine, pipeline, 20);
  }
}

/// Wide, and so much slower on a device than on the host that `auto` must notice.
struct SlowOnDevice : Mix {
  static void on_device(DeviceContext& device, OnDevice<Words> a, OnDevice<Words> b, OnDevice<Words> out) {
    device.launch(dawdling_program("-DTURNS=200000 -DADDED=0"), "dawdle", Grid::covering(a.shape, 16), a,
                  device.scratch<int>(a.shape));
    Mix().on_device(device, a, b, out);
  }
};

/// The first device beside each of the others: the suite's environment offers two of PoCL and one of rusticl.
std::vector<EngineOptions> device_pairs(Placement placement) {
  std::vector<EngineOptions> pairs;
  for (std::size_t other = 1; other < list_devices().devices.size(); ++other)
    pairs.push_back({.devices = {"0", std::to_string(other)}, .placement = placement, .falls_back = false});
  REQUIRE(!pairs.empty());
  return pairs;
}

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("random graphs give the serial result under every placement") {
    for (const Placement placement :
         {Placement::host, Placement::dop, Placement::device, Placement::automatic}) {
      CAPTURE(placement);
      check_random_graphs(on_test_device(placement), false, 12);
    }
  }

  TEST_CASE("random graphs give the serial result with tasks pinned and split, by every route") {
    for (const Route route : {Route::pinned, Route::pageable, Route::shared}) {
      CAPTURE(route);
      EngineOptions options = on_test_device(Placement::dop);
      options.tuning = {.route = route};
      check_random_graphs(options, true);
    }
  }

  TEST_CASE("random graphs give the serial result while auto moves their tasks about") {
    const Engine engine(on_test_device(Placement::automatic));
    int trials = 0;
    for (unsigned seed = 0; seed < 6; ++seed) {
      RandomGraph g(seed, seed != 0);
      Pipeline pipeline = g.compile(engine);
      for (int round = 0; round < 100 && pipeline.report().trials == 0; ++round)
        g.check_frames(engine, pipeline, 200);
      g.check_frames(engine, pipeline, 1000);
      trials += pipeline.report().trials;
    }
    CHECK(trials > 0);
  }

  TEST_CASE("auto moves a task that its degree of parallelism misplaced, and says why") {
    Graph graph;
    const auto input = graph.input<Words>("words", 64);
    const auto output = graph.add(SlowOnDevice{}, input, input);
    const Engine engine(on_test_device(Placement::automatic));
    Pipeline pipeline = engine.compile(graph, {output});
    CHECK(pipeline.report().tasks[0].placed == Place::device);
    for (std::uint32_t frame = 0; frame < 3000 && pipeline.report().moves == 0; ++frame)
      REQUIRE(words_of(pipeline.submit(counting_words(engine, 64, frame)), output)[0] == 4 * frame + 1);
    const TaskReport task = pipeline.report().tasks[0];
    CHECK(task.placed == Place::host);
    CHECK_SAYS(task.reason, "ms on host");
    CHECK_SAYS(task.reason, "a frame is predicted to take");
  }

  TEST_CASE("the shared route copies neither frames nor results") {
    constexpr int words = 1 << 16, frames = 10;
    Graph graph;
    const auto input = graph.input<Words>("words", words);
    const auto output = graph.add(Mix{}, input, graph.previous(input));
    for (const Route route : {Route::shared, Route::pinned}) {
      EngineOptions options = on_test_device(Placement::device);
      options.tuning = {.route = route};
      const Engine engine(options);
      Pipeline pipeline = engine.compile(graph, {output});
      pipeline.submit(counting_words(engine, words, 0)).wait();
      const long before = marey_copied_bytes();
      for (std::uint32_t frame = 1; frame <= frames; ++frame)
        CHECK(words_of(pipeline.submit(counting_words(engine, words, frame)), output)[0] == 4 * frame);
      CHECK(marey_copied_bytes() - before == (route == Route::shared ? 0 : 2L * frames * 4 * words));
    }
  }

  TEST_CASE("an input that is uploaded ahead crosses once for two pipelines, and then is let go") {
    constexpr int words = 1 << 16;
    Graph graph;
    const auto input = graph.input<Words>("words", words);
    const auto output = graph.add(Mix{}, input, input);
    EngineOptions options = on_test_device(Placement::device);
    options.tuning = {.route = Route::pinned};
    const Engine engine(options);
    std::array pipelines{engine.compile(graph, {output}), engine.compile(graph, {output})};
    Pipeline reference = host_engine().compile(graph, {output});
    std::vector<std::weak_ptr<std::byte>> blocks;
    for (std::uint32_t frame = 0; frame < 8; ++frame) {
      const Buffer<Words> shared = engine.upload(counting_words(engine, words, frame));
      blocks.push_back(shared.block);
      const auto expected = words_of(reference.submit(shared), output);
      std::ranges::fill(shared.view(), 0);  // So that a second upload would show.
      for (Pipeline& pipeline : pipelines) CHECK((words_of(pipeline.submit(shared), output) == expected));
    }
    CHECK(std::ranges::count_if(blocks, [](const auto& block) { return !block.expired(); }) <= 2);
  }
}

TEST_SUITE("several-devices") {
  TEST_CASE("random graphs give the serial result on two devices, of one platform and of two") {
    for (const Placement placement : {Placement::dop, Placement::device, Placement::automatic}) {
      for (const EngineOptions& pair : device_pairs(placement)) {
        CAPTURE(pair.devices[1]);
        const Engine keeps_them_open(pair);
        check_random_graphs(pair, placement == Placement::dop);
      }
    }
  }

  TEST_CASE("two devices share independent frames by frame, and those with state by range") {
    for (const EngineOptions& pair : device_pairs(Placement::device)) {
      const Engine engine(pair);
      for (const bool has_state : {false, true}) {
        RandomGraph g(1, has_state);
        Pipeline pipeline = g.compile(engine);
        g.check_frames(engine, pipeline, 10);
        CHECK(pipeline.depth() == (has_state ? 4 : 8));
        for (const TaskReport& task : pipeline.report().tasks) {
          CHECK(task.placed == Place::split);
          CHECK_SAYS(task.device, has_state ? "50%, by range" : "50%, by frame");
        }
      }
    }
  }

  TEST_CASE("when one of two devices fails, the other takes its work") {
    for (EngineOptions pair : device_pairs(Placement::device)) {
      pair.falls_back = true;
      const Engine engine(pair);
      for (const bool has_state : {false, true}) {
        RandomGraph g(2, has_state);
        Pipeline pipeline = g.compile(engine);
        marey_inject_fault("clEnqueueNDRangeKernel 30");
        g.check_frames(engine, pipeline, 40);
        CHECK(marey_fault_has_struck());
        CHECK(pipeline.report().tasks[0].placed == Place::device);
        CHECK_SAYS(pipeline.report().tasks[0].reason, "a device failed");
      }
    }
  }

  TEST_CASE("a job on two devices gives what it does on one") {
    const Folder folder;
    cv::imwrite(folder / "in.png", MovingScene().frame_at(0));
    REQUIRE(shell(folder, "mkdir in && for i in 0 1 2 3; do cp in.png in/$i.png; done").status == 0);
    const std::string job = "marey filter in --apply threshold resize:100x90 --placement device --device 0";
    REQUIRE(shell(folder, job + " --out one && " + job + " --device 1 --out two --report r.json").status ==
            0);
    CHECK(shell(folder, "cmp one/000002.png two/000002.png && ls two | wc -l").output == "4\n");
    CHECK_SAYS(contents(folder / "r.json"), "by frame");
  }
}

}  // namespace marey::test
