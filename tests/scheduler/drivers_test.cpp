// The ways of drivers that are not at hand, as the tests' library models them.
#include <unistd.h>

#include <set>

#include "scheduler/opencl/driver_trial.hpp"
#include "scheduler/profiles.hpp"
#include "tests/faults/faults.hpp"
#include "tests/scheduler/random_graph.hpp"

namespace marey::test {
namespace {

/// An engine on a driver with a quirk, which opens its device anew.
struct OnQuirkyDriver {
  explicit OnQuirkyDriver(const char* quirk, const std::function<void(EngineOptions&)>& change = {}) {
    EngineOptions options = on_test_device(Placement::device);
    options.cache = cache.path();
    options.falls_back = true;
    options.warn = [this](const std::string& text) { warnings.push_back(text); };
    if (change) change(options);
    marey_set_quirk(quirk);
    engine.emplace(options);
  }
  ~OnQuirkyDriver() { marey_set_quirk(""); }

  Folder cache;
  std::vector<std::string> warnings;
  std::optional<Engine> engine;
};

/// `Mix`, with scratch that it never uses.
struct Hungry : Mix {
  static constexpr auto name = "hungry";
  std::vector<int> megabytes;

  void on_device(DeviceContext& device, OnDevice<Words> a, OnDevice<Words> b, OnDevice<Words> out) const {
    for (const int each : megabytes) device.scratch<std::byte>(each << 20);
    Mix::on_device(device, a, b, out);
  }
};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("on Intel's driver, the shared route neither stalls the launches nor copies") {
    const OnQuirkyDriver on("intel",
                            [](EngineOptions& options) { options.tuning = {.route = Route::shared}; });
    RandomGraph g(1);
    Pipeline pipeline = g.compile(*on.engine);
    const long stalls = marey_stalls(), copied = marey_copied_bytes();
    g.check_frames(*on.engine, pipeline, 20);
    CHECK(marey_stalls() == stalls);
    CHECK(marey_copied_bytes() == copied);
    CHECK(pipeline.report().upload_bytes > 0);
    CHECK(pipeline.report().download_bytes > 0);
  }

  TEST_CASE("if a driver's clock stands still, times are the host's") {
    const auto trace = std::make_shared<Trace>();
    const OnQuirkyDriver on("stopped-clock", [&](EngineOptions& options) { options.observer = trace; });
    RandomGraph g(1);
    Pipeline pipeline = g.compile(*on.engine);
    const double begin_us = trace_clock_us();
    g.check_frames(*on.engine, pipeline, 8);
    const std::vector<Span> spans = trace->spans();
    CHECK(std::ranges::count(spans, Activity::compute, &Span::activity) > 8);
    for (const Span& span : spans) {
      INFO(span.name);
      CHECK(span.begin_us >= begin_us);
      CHECK(span.end_us <= trace_clock_us());
      CHECK((span.activity == Activity::host || span.end_us - span.begin_us > 0.1));
    }
  }

  TEST_CASE("if a driver's clock drifts, its kernels still lie between their launch and their result") {
    const auto trace = std::make_shared<Trace>();
    const OnQuirkyDriver on("slow-clock", [&](EngineOptions& options) { options.observer = trace; });
    Graph graph;
    const auto input = graph.input<Words>("words", 1000);
    const auto output = graph.add(Mix{}, input, input);
    Pipeline pipeline = on.engine->compile(graph, {output});
    for (int frame = 0; frame < 3; ++frame) {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      const double submitted_us = trace_clock_us();
      pipeline.submit(counting_words(*on.engine, 1000, 0)).wait();
      int kernels = 0;
      for (const Span& span : trace->spans()) {
        if (span.kind != Span::Kind::kernel || span.frame != frame) continue;
        ++kernels;
        CHECK(span.begin_us >= submitted_us);
        CHECK(span.end_us <= trace_clock_us());
      }
      CHECK(kernels == 1);
    }
  }

  TEST_CASE("a task that a small card has no room for runs on the host, and the others stay") {
    const std::map<std::string, std::vector<int>> cases{
        {"one buffer", {17}}, {"the work", {15, 15, 15, 15}}, {"", {15, 15}}};
    for (const auto& entry : cases) {
      const std::string& cause = entry.first;
      const OnQuirkyDriver on("radeon 67108864");
      Graph graph;
      const auto input = graph.input<Words>("words", 4);
      const auto mixed = graph.add(Mix{10}, graph.add(Hungry{{1}, entry.second}, input, input), input);
      for (int turn = 0; turn < 2;
           ++turn) {  // The memory of the first pipeline is free again for the second.
        Pipeline pipeline = on.engine->compile(graph, {mixed});
        CHECK(words_of(pipeline.submit(counting_words(*on.engine, 4, 4)), mixed)[0] == 95);
        CHECK(pipeline.report().tasks[0].placed == (cause.empty() ? Place::device : Place::host));
        CHECK(pipeline.report().tasks[1].placed == Place::device);
      }
      REQUIRE(on.warnings.size() == (cause.empty() ? 0 : 1));
      if (!cause.empty()) CHECK_SAYS(on.warnings[0], "with 'hungry', " + cause + " would take");
    }
  }

  TEST_CASE("a card under ROCm goes by its board's name, and starts from AMD's profile") {
    const OnQuirkyDriver on("radeon 2000000000",
                            [](EngineOptions& options) { options.devices = {"radeon"}; });
    DeviceInfo card = on.engine->device().value();
    CHECK(card.name == "AMD Radeon RX 6800");
    CHECK(card.architecture == "gfx1030");
    const Tuning shipped = find_tuning(card, on.cache.path());
    CHECK(shipped.origin == "profiles/amd.json");
    CHECK(!shipped.is_measured);

    // Version 0.1 stored a profile under the architecture's name. It lacks the choices that came later.
    const Path released = tuning_path({.name = "gfx1030", .platform = card.platform}, on.cache.path());
    on.cache.write(released, R"({"version": 1, "launch_us": 3, "choices": {"paths.items": "32"}})");
    const Tuning stored = find_tuning(card, on.cache.path());
    CHECK(stored.launch_us == 3);
    CHECK(stored.choices.at("paths.items") == "32");
    CHECK(stored.choices.at("match.registers") == "few");

    const Path own = tuning_path(card, on.cache.path());
    card.name = "AMD Radeon RX 6900 XT";
    CHECK(tuning_path(card, on.cache.path()) != own);
    for (const char* vendor : {"AMD", "Intel", "Intel(R) Corporation"})
      CHECK(!find_tuning({.vendor = vendor, .type = DeviceType::gpu}, on.cache.path()).is_measured);
  }

  TEST_CASE("a launch is cut by its cost and the device's speed, unless it is a user's that states none") {
    struct Numbering : Mix {
      std::optional<double> flops;
      void on_device(DeviceContext& device, OnDevice<Words> /*a*/, OnDevice<Words> /*b*/,
                     OnDevice<Words> out) const {
        const Program program{"numbering",
                              "kernel void k(global uint* out) { out[get_global_id(1) * 10 + "
                              "get_global_id(0)] = get_global_size(0) * get_global_size(1); }",
                              ""};
        const Grid grid = Grid::covering({10, 10}, {2, 1});
        device.launch(program, "k", flops ? grid.costing(*flops) : grid, out);
      }
    };
    const auto items_in_launches = [](std::optional<double> flops) {
      EngineOptions options = on_test_device(Placement::device);
      options.tuning = {.gflops = 1000};
      const Engine engine(options);
      Graph graph;
      const auto input = graph.input<Words>("words", 100);
      const auto sizes = graph.add(Numbering{{}, flops}, input, input);
      const auto found =
          words_of(engine.compile(graph, {sizes}).submit(counting_words(engine, 100, 0)), sizes);
      return std::set(found.begin(), found.end());
    };
    // Such a device does 2e10 operations in the 20 ms that a launch is planned for.
    CHECK((items_in_launches(std::nullopt) == std::set{100U}));
    CHECK((items_in_launches(1e8) == std::set{100U}));
    CHECK((items_in_launches(5e8) == std::set{40U, 20U}));
    CHECK((items_in_launches(4e9) == std::set{4U, 2U}));
  }

  TEST_CASE("a child that crashes, exits or hangs is told from one that gets through") {
    const std::chrono::seconds patience(1);
    CHECK(detail::try_in_child([] {}, 30 * patience) == "");
    CHECK(detail::try_in_child([] { throw Error("no devices"); }, 30 * patience) == "");
    CHECK(detail::try_in_child([] { std::abort(); }, 30 * patience) == "crashed");
    CHECK(detail::try_in_child([] { std::exit(0); }, 30 * patience) == "crashed");
    CHECK_SAYS(detail::try_in_child([] { pause(); }, patience), "did not answer");
  }
}

}  // namespace marey::test
