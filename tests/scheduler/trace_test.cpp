#include <latch>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <thread>

#include "marey/parallel.hpp"
#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {
namespace {

/// Its two ranges wait for each other, so it takes two threads.
struct TwoHanded {
  static constexpr auto name = "two_handed";

  [[nodiscard]] static Plan<Words> plan(int count) { return {2, {count}}; }
  static void on_host(HostContext& /*host*/, Words::ConstView words, Words::View copy) {
    std::latch both(2);
    parallel_for(2, 1, [&](int /*begin*/, int /*end*/) {
      both.arrive_and_wait();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    });
    Words::copy(words, copy);
  }
};

/// `Mix`, in three launches.
struct MixThrice : Mix {
  static constexpr auto name = "mix_thrice";
  void on_device(DeviceContext& device, OnDevice<Words> a, OnDevice<Words> b, OnDevice<Words> out) const {
    for (int turn = 0; turn < 3; ++turn) Mix::on_device(device, a, b, out);
  }
};

std::vector<Span> spans_of(const Trace& trace, Span::Kind kind, std::int64_t frame) {
  std::vector<Span> spans = trace.spans();
  std::erase_if(spans, [&](const Span& span) { return span.kind != kind || span.frame != frame; });
  return spans;
}

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("the hidden share counts only transfer time under the device's tasks, and none of it twice") {
    Trace trace;
    CHECK(trace.hidden_transfer_share() == 0);
    trace.record({"task", Activity::compute, "", 0, 10, 20});
    trace.record({"within it", Activity::compute, "", 0, 12, 18});
    trace.record({"task", Activity::compute, "", 0, 30, 40});
    trace.record({"host", Activity::host, "", 0, 0, 100});
    trace.record({"up", Activity::upload, "", 0, 15, 35});
    trace.record({"down", Activity::download, "", 0, 50, 70});
    CHECK(trace.hidden_transfer_share() == doctest::Approx(0.25));
  }

  TEST_CASE("a trace has every frame's steps in their order, on one clock") {
    constexpr int frames = 10;
    const auto trace = std::make_shared<Trace>();
    const Engine engine(
        {.devices = {device_name()}, .placement = Placement::device, .falls_back = false, .observer = trace});
    Graph graph;
    const auto input = graph.input<Words>("\"words\"", 1000);
    const auto output = graph.add(Inspect{[](auto) {}}, graph.add(Mix{}, input, input));
    const double begin_us = trace_clock_us();
    {
      Pipeline pipeline = engine.compile(graph, {output});
      for (int frame = 0; frame < frames; ++frame) pipeline.submit(counting_words(engine, 1000, 0));
    }

    std::stringstream text;
    write_trace(text, {{"run", trace->spans()}});
    const auto json = nlohmann::json::parse(text);
    std::array<std::map<std::string, double>, frames> starts;
    for (const auto& event : json["traceEvents"]) {
      if (event["ph"] == "X") starts.at(event["args"]["frame"])[event["cat"]] = event["ts"];
    }
    constexpr double clock_slack_us = 1000;
    for (const auto& start : starts) {
      CHECK(start.at("upload") > begin_us - clock_slack_us);
      CHECK(start.at("upload") <= start.at("compute"));
      CHECK(start.at("compute") <= start.at("download"));
      CHECK(start.at("download") < start.at("host") + clock_slack_us);
    }
  }

  TEST_CASE("a task that keeps two threads busy is drawn on both, and every engine counts them from 0" *
            doctest::skip(std::thread::hardware_concurrency() < 2)) {
    for (int turn = 0; turn < 3; ++turn) {
      const auto trace = std::make_shared<Trace>();
      const Engine engine({.devices = {"none"}, .threads = 2, .observer = trace});
      Graph graph;
      const auto output = graph.add(TwoHanded{}, graph.input<Words>("words", 4));
      engine.compile(graph, {output}).submit(counting_words(engine, 4, 0)).wait();

      const auto own = spans_of(*trace, Span::Kind::task, 0),
                 shares = spans_of(*trace, Span::Kind::worker, 0);
      REQUIRE((own.size() == 1 && shares.size() == 1));
      CHECK(std::set{own[0].lane, shares[0].lane} == std::set<std::string>{"host 0", "host 1"});
      CHECK(shares[0].name == "two_handed");
      CHECK(shares[0].end_us - shares[0].begin_us >= 5000);
      CHECK((own[0].begin_us <= shares[0].begin_us && shares[0].end_us <= own[0].end_us));

      std::stringstream text;
      write_trace(text, {{"run", trace->spans()}});
      const auto json = nlohmann::json::parse(text);
      std::multimap<std::string, std::string> written;
      for (const auto& event : json["traceEvents"]) {
        if (event["ph"] == "X") written.emplace(event["name"], event["cat"]);
      }
      CHECK(written == decltype(written){{"two_handed", "host"}, {"a share of two_handed", "worker"}});
    }
  }

  TEST_CASE(
      "every frame has all its launches and transfers, and a timed one its kernels within their tasks") {
    constexpr int frames = 40;
    const auto trace = std::make_shared<Trace>();
    const Engine engine(
        {.devices = {device_name()}, .placement = Placement::dop, .falls_back = false, .observer = trace});
    Graph graph;
    const auto input = graph.input<Words>("words", 1000);
    const auto narrow = graph.add(Mix{3, 1}, graph.add(MixThrice{}, input, input), input);
    const auto output = graph.add(MixThrice{}, narrow, input);
    {
      Pipeline pipeline = engine.compile(graph, {output});
      for (int frame = 0; frame < frames; ++frame) pipeline.submit(counting_words(engine, 1000, 0));
    }

    for (int frame = 0; frame < frames; ++frame) {
      CAPTURE(frame);
      CHECK(spans_of(*trace, Span::Kind::launch, frame).size() == 6);
      CHECK(spans_of(*trace, Span::Kind::step, frame).size() == 2);
      const auto transfers = spans_of(*trace, Span::Kind::transfer, frame);
      CHECK(std::ranges::count(transfers, 4000, &Span::bytes) == 4);
      const auto kernels = spans_of(*trace, Span::Kind::kernel, frame);
      CHECK((kernels.size() == 6 || (frame > 4 && kernels.empty())));
      for (const Span& kernel : kernels) {
        CHECK(kernel.name == "mix_words");
        CHECK(std::ranges::any_of(spans_of(*trace, Span::Kind::task, frame), [&](const Span& task) {
          return task.name == "mix_thrice" && task.begin_us <= kernel.begin_us &&
                 kernel.end_us <= task.end_us;
        }));
      }
    }
  }

  TEST_CASE("an input that is uploaded once for two pipelines counts once") {
    const auto trace = std::make_shared<Trace>();
    EngineOptions options = on_test_device(Placement::device);
    options.tuning = Tuning{.route = Route::pinned};
    options.observer = trace;
    const Engine engine(options);
    Graph graph;
    const auto input = graph.input<Words>("words", 1000);
    const auto output = graph.add(Mix{}, input, input);
    Pipeline first = engine.compile(graph, {output}), second = engine.compile(graph, {output});
    const Buffer<Words> shared = engine.upload(counting_words(engine, 1000, 0));
    first.submit(shared).wait();
    second.submit(shared).wait();
    CHECK(first.report().upload_bytes + second.report().upload_bytes == 4000);
    CHECK(std::ranges::count(trace->spans(), Activity::upload, &Span::activity) == 1);
  }

  TEST_CASE("a report says what each task can be pinned to, and which tasks no output needs") {
    const Engine engine({.devices = {"none"}});
    Graph graph;
    const auto input = graph.input<Words>("words", 1000);
    const auto odd = graph.add(KeepOdd{10}, graph.add(Inspect{[](auto) {}}, graph.add(Mix{}, input, input)));
    graph.add(MixThrice{}, input, input);
    const PipelineReport report = engine.compile(graph, {odd}).report();
    using enum Place;
    CHECK(report.tasks.at(0).possible_places == std::vector{host, device, split});
    CHECK(report.tasks.at(1).possible_places == std::vector{host});
    CHECK(report.tasks.at(2).possible_places == std::vector{host, device});
    CHECK(report.unused_tasks == std::vector<std::string>{"mix_thrice"});
  }
}

}  // namespace marey::test
