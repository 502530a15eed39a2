#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {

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
}

}  // namespace marey::test
