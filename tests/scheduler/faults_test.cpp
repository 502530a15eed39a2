#include "tests/faults/faults.hpp"

#include <set>
#include <thread>

#include "tests/scheduler/random_graph.hpp"

namespace marey::test {
namespace {

/// An engine that falls back, and what it has warned of.
struct Survivor {
  explicit Survivor(Placement placement, Route route = Route::pinned, const Path& cache = {}) {
    EngineOptions options = on_test_device(placement);
    options.cache = cache;
    options.tuning = {.route = route};
    options.falls_back = true;
    options.warn = [this](const std::string& text) { warnings.push_back(text); };
    engine.emplace(options);
  }
  ~Survivor() { marey_inject_fault(""); }

  void check_is_on_host(const Pipeline& pipeline, const std::string& cause) const {
    REQUIRE(warnings.size() == 1);
    CHECK_SAYS(warnings[0], "a device failed");
    CHECK_SAYS(warnings[0], cause);
    for (const TaskReport& task : pipeline.report().tasks) {
      CHECK(task.placed == Place::host);
      CHECK_SAYS(task.reason, "the device failed");
    }
  }

  std::vector<std::string> warnings;
  std::optional<Engine> engine;
};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a call that fails in mid-run, or a device that is lost, costs one warning and no frame") {
    for (const std::string call :
         {"clEnqueueNDRangeKernel 1", "clEnqueueNDRangeKernel 140", "clEnqueueWriteBuffer 45",
          "clEnqueueReadBuffer 100", "clWaitForEvents 130"}) {
      unsigned seed = 0;
      for (const char* kind : {"", " lost"}) {
        for (const Placement placement : {Placement::device, Placement::dop}) {
          INFO(call, kind, ", seed ", ++seed);
          const Survivor survivor(placement);
          RandomGraph g(seed, seed != 3);
          Pipeline pipeline = g.compile(*survivor.engine);
          // All the memory that the frames will need is pinned before the fault.
          std::vector<Buffer<Words>> warm(1024);
          for (auto& buffer : warm) buffer = survivor.engine->allocate<Words>(RandomGraph::length);
          warm.clear();
          marey_inject_fault((call + kind).c_str());
          g.check_frames(*survivor.engine, pipeline, 160);
          REQUIRE(marey_fault_has_struck());
          survivor.check_is_on_host(pipeline, "OpenCL error");
        }
      }
    }
  }

  TEST_CASE("whichever allocation fails, there is one warning and no frame is lost") {
    for (const Route route : {Route::pinned, Route::shared}) {
      bool has_struck = true;
      for (int call = 1; has_struck; call += 1 + call / 4) {
        INFO("allocation ", call, " by route ", route);
        const Survivor survivor(Placement::device, route);
        marey_inject_fault(("clCreateBuffer " + std::to_string(call)).c_str());
        RandomGraph g(4);
        Pipeline pipeline = g.compile(*survivor.engine);
        g.check_frames(*survivor.engine, pipeline, 40);
        has_struck = marey_fault_has_struck();
        CHECK(survivor.warnings.size() == (has_struck ? 1 : 0));
        CHECK((has_struck || call > 10));
      }
    }
  }

  TEST_CASE("a kernel that does not build sends the work to the host, with one warning for all pipelines") {
    const Folder empty_cache;
    const Survivor survivor(Placement::device, Route::pinned, empty_cache.path());
    for (unsigned seed = 0; seed < 2; ++seed) {
      marey_inject_fault("clBuildProgram 1");
      RandomGraph g(seed);
      Pipeline pipeline = g.compile(*survivor.engine);
      g.check_frames(*survivor.engine, pipeline, 5);
      survivor.check_is_on_host(pipeline, "toys");
    }
  }

  TEST_CASE("a device that does not start leaves the host alone, and says so") {
    const Folder own_context;
    marey_inject_fault("clCreateContext 1");
    const Survivor survivor(Placement::device, Route::pinned, own_context.path());
    CHECK(survivor.warnings.size() == 1);
    CHECK_SAYS(survivor.engine->description(), "did not start");
  }

  TEST_CASE("state that was set, and state that is saved, outlive the device") {
    const Survivor survivor(Placement::device);
    Graph graph;
    const auto setting = graph.state<Words>("setting", 4), sum = graph.state<Words>("sum", 4);
    const auto carried = graph.add(Mix{1}, sum, setting);
    graph.carry(sum, carried);
    const auto total = graph.add(Mix{0}, sum, carried);
    Pipeline pipeline = survivor.engine->compile(graph, {total});
    pipeline.set(setting, std::vector<std::uint32_t>(4, 10));
    for (int frame = 0; frame < 50; ++frame) pipeline.submit().wait();
    marey_inject_fault("clEnqueueReadBuffer 1 lost");
    const Snapshot snapshot = pipeline.save();
    CHECK(words_of(pipeline.submit(), total)[0] == 510);
    pipeline.restore(snapshot);
    CHECK(words_of(pipeline.submit(), total)[0] == 510);
    survivor.check_is_on_host(pipeline, "reading state");
  }

  TEST_CASE("without the fallback, a fault reaches its frame") {
    RandomGraph g(0);
    Pipeline pipeline = g.compile(device_engine());
    marey_inject_fault("clEnqueueNDRangeKernel 1");
    CHECK_THROWS_AS(pipeline.submit(counting_words(device_engine(), RandomGraph::length, 0)).wait(),
                    DeviceError);
    marey_inject_fault("");
  }

  TEST_CASE("behind a slow consumer and over many frames, live events and blocks stay few") {
    RandomGraph g(0);
    const long events_before = marey_live_events();
    {
      const Engine engine(on_test_device(Placement::dop));
      Pipeline pipeline = g.compile(engine);
      std::set<const void*> blocks;
      long max_events = 0;
      for (int frame = 0; frame < 3000; ++frame) {
        const auto input = counting_words(engine, RandomGraph::length, frame);
        blocks.insert(input.block.get());
        pipeline.submit(input);
        if (frame % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
        max_events = std::max(max_events, marey_live_events() - events_before);
      }
      CHECK(max_events > 0);
      CHECK(max_events < 500);
      CHECK(blocks.size() < 200);
    }
    CHECK(marey_live_events() == events_before);
  }
}

}  // namespace marey::test
