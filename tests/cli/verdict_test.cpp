// What a profile makes of traces whose answer is known.
#include "tools/profile/verdict.hpp"

#include "tests/support/support.hpp"

namespace marey::test {
namespace {

using tools::Comparison;

/// One frame, in µs: an upload, two kernels of 'wide' with a pause, a download, and then 'tail' on the host.
tools::ProfileRun device_frame(double upload, double kernel, double pause, double tail) {
  const double second = upload + kernel + pause, done = second + kernel;
  const std::vector<Span> spans{
      {"upload frame", Activity::upload, "device upload", 0, 0, upload, 2000000, Span::Kind::transfer},
      {"first", Activity::compute, "device kernels", 0, upload, upload + kernel, 0, Span::Kind::kernel},
      {"second", Activity::compute, "device kernels", 0, second, done, 0, Span::Kind::kernel},
      {"wide", Activity::compute, "device tasks", 0, upload, done},
      {"download mask", Activity::download, "device download", 0, done, done + 100, 1000,
       Span::Kind::transfer},
      {"aside", Activity::host, "host 1", 0, 0, 50},
      {"tail", Activity::host, "host 0", 0, done + 100, done + 100 + tail}};
  return {.threads = 4, .pace = {.frame_ms = (done + 100 + tail) / 1e3}, .traces = {{spans}}};
}

Comparison comparison_of(const tools::ProfileRun& run, double decoding_ms = 0.1, double writing_ms = 0.1) {
  Comparison comparison{
      .request = {"motion", {{"save-masks", {"true"}}}}, .given = run, .path = tools::critical_path(run)};
  comparison.whole = {.frames = 100, .seconds = 0.3, .frame_ms = 3, .writing_ms = writing_ms};
  comparison.decoding_ms = decoding_ms;
  comparison.best = {run, "", comparison.whole};
  return comparison;
}

std::string limit_of(const Comparison& comparison) {
  const tools::Verdict verdict = tools::verdict_on(comparison, "best.toml");
  return verdict.limit + " " + verdict.name;
}

}  // namespace

TEST_SUITE("cli") {
  TEST_CASE("the critical path has what a frame waits for, and only the gaps that it has untraced") {
    tools::ProfileRun run = device_frame(200, 200, 100, 200);
    const tools::CriticalPath path = tools::critical_path(run);
    CHECK(path.share_of("wide") == doctest::Approx(0.39));  // Less 5 µs for the start of each kernel.
    CHECK(path.share_of("upload frame") == doctest::Approx(0.2));
    CHECK(path.share_of("tail") == doctest::Approx(0.2));
    CHECK(path.share_of("aside") == 0);
    CHECK(path.gaps_ms == doctest::Approx(0.11));
    CHECK(tools::task_times(run.traces, Activity::compute).at("wide").median_ms == doctest::Approx(0.4));
    run.pace.frame_ms -= 0.06;
    CHECK(tools::critical_path(run).gaps_ms == doctest::Approx(0.05));
  }

  TEST_CASE("tasks that fill the host together divide its time") {
    const std::vector<Span> spans{{"long", Activity::host, "host 0", 0, 0, 3000},
                                  {"short", Activity::host, "host 1", 0, 0, 2000},
                                  {"long", Activity::host, "host 1", 0, 2000, 3000, 0, Span::Kind::worker}};
    tools::ProfileRun run{.threads = 2, .pace = {.frame_ms = 3}, .traces = {{spans}}};
    CHECK(tools::task_times(run.traces, Activity::host).at("long").median_ms == doctest::Approx(2));
    CHECK(tools::critical_path(run).share_of("short") == doctest::Approx(1 / 3.0));
    run.threads = 8;
    CHECK(tools::critical_path(run).share_of("long") == doctest::Approx(1));
  }

  TEST_CASE("the verdict names each of the five limits, and a faster placement") {
    const tools::ProfileRun usual = device_frame(200, 300, 100, 200);
    CHECK(limit_of(comparison_of(usual)) == "task wide");
    CHECK(limit_of(comparison_of(device_frame(200, 100, 10, 900))) == "task tail");
    CHECK(limit_of(comparison_of(device_frame(1500, 300, 100, 200))) == "transfer upload frame");
    CHECK(limit_of(comparison_of(device_frame(200, 50, 700, 200))) == "launches ");
    CHECK(limit_of(comparison_of(usual, 2.9)) == "decoding ");
    CHECK(limit_of(comparison_of(usual, 2, 2.9)) == "writing ");
    CHECK_SAYS(tools::verdict_on(comparison_of(usual, 2, 2.9), "").advice, "--save-masks");

    // An upload that is longer than any task still hides behind their sum, unless there is no overlap.
    Comparison hidden = comparison_of(device_frame(500, 200, 300, 100));
    CHECK(limit_of(hidden) == "task wide");
    hidden.given.options.overlap = false;
    CHECK(limit_of(hidden) == "transfer upload frame");

    Comparison faster = comparison_of(usual);
    faster.best.replay.pace.frame_ms /= 3;
    faster.best.check->frame_ms /= 2;
    CHECK_SAYS(tools::verdict_on(faster, "").advice,
               "No other placement");  // With the same one, that is noise.
    faster.best.replay.report.tasks = {{.name = "wide", .device = "host"}};
    CHECK(tools::verdict_on(faster, "my best.toml").advice ==
          "Add --config 'my best.toml': it is 2.0 times as fast.");
  }
}

}  // namespace marey::test
