#include "tests/scheduler/simulated_machine.hpp"
#include "tests/support/support.hpp"

namespace marey::test {
namespace {

constexpr std::size_t frame_bytes = 2'000'000;
constexpr SimulatedDevice fast_card{.speed = 20, .launch_us = 5, .bytes_per_us = 20e3};
constexpr SimulatedDevice integrated_gpu{.speed = 1, .launch_us = 10, .bytes_per_us = 1e6};

const std::vector<SimulatedTask> heavy_chain{
    {"a", 2000, frame_bytes}, {"b", 4000, frame_bytes}, {"c", 2000, 1000}};

/// Over the whole run, learning included.
void check_near_best_fixed(const SimulatedRun& run) {
  const double best_us = std::min({run.fixed_frame_us(Placement::host), run.fixed_frame_us(Placement::dop),
                                   run.fixed_frame_us(Placement::device)});
  CHECK(run.mean_frame_us() < 1.05 * best_us);
}

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a history sets outliers aside, and follows a lasting change") {
    detail::History history;
    for (const double us : {5000, 10, 11, 9000, 12}) history.add(us);
    CHECK(history.median_us() == 12);
    for (const double us : {100, 101, 102}) history.add(us);
    CHECK(history.median_us() == 101);
  }

  TEST_CASE("on a fast card heavy tasks stay where their degree of parallelism put them") {
    SimulatedRun run(frame_bytes, heavy_chain, {fast_card});
    run.run_for(10);
    CHECK(run.places() == "111");
    CHECK(run.moves == 0);
    check_near_best_fixed(run);
  }

  TEST_CASE("over a slow bus, only what is small and dear goes to the device") {
    SimulatedRun run(frame_bytes, {{"shrink", 500, 10000}, {"search", 4000, 1000}}, {{20, 5, 200}});
    run.run_for(20);
    CHECK(run.places() == "h1");
    CHECK(run.frame_us() == doctest::Approx(500).epsilon(0.05));
    check_near_best_fixed(run);
  }

  TEST_CASE("where launches are dear, light tasks leave the device") {
    SimulatedRun run(20000, {{"a", 20, 20000}, {"b", 20, 20000}, {"c", 20, 20000}, {"d", 20, 100}},
                     {{20, 400, 20e3}});
    run.run_for(5);
    CHECK(run.places() == "hhhh");
    check_near_best_fixed(run);
  }

  TEST_CASE("an integrated GPU as fast as the host takes half of a task that splits") {
    SimulatedRun run(frame_bytes, {{"big", 8000, frame_bytes, 1'000'000, true}, {"end", 50, 100}},
                     {integrated_gpu});
    run.run_for(20);
    CHECK(run.places().starts_with("s"));
    CHECK(run.frame_us() < 0.56 * 8000);
  }

  TEST_CASE("an integrated GPU and the host work on different tasks of different frames") {
    SimulatedRun run(frame_bytes, {{"a", 4000, frame_bytes}, {"b", 4000, 100}}, {integrated_gpu});
    run.run_for(20);
    CHECK(run.frame_us() < 0.56 * 8000);
  }

  TEST_CASE("a CPU device is the host's rival, and no extra hardware") {
    SimulatedRun run(frame_bytes, {{"a", 4000, frame_bytes, 1'000'000, true}, {"b", 4000, 100}},
                     {{0.5, 10, 1e6, true}});
    run.run_for(60);
    CHECK(run.places() == "hh");
    check_near_best_fixed(run);
  }

  TEST_CASE("two cards share a task by range, or independent frames by frame") {
    SimulatedRun by_range(100000, {{"big", 80000, 64000, 1'000'000, true}, {"end", 50, 100}},
                          {fast_card, fast_card});
    SimulatedRun by_frame(100000, {{"big", 80000, 64000}}, {fast_card, fast_card}, false);
    for (SimulatedRun* run : {&by_range, &by_frame}) {
      run->run_for(30);
      CHECK(run->frame_us() < 0.56 * run->fixed_frame_us(Placement::device));
    }
    CHECK(by_range.places().starts_with("s"));
    CHECK(by_frame.places().ends_with("1+2"));
  }

  TEST_CASE("placement recovers from first times that are 500 times too slow") {
    for (const int slow_times : {1, 5}) {
      SimulatedRun run(frame_bytes, heavy_chain, {fast_card});
      run.slow_first_times = slow_times;
      run.run_for(10);
      CHECK(run.places() == "111");
      check_near_best_fixed(run);
    }

    // These begin on the host, so nothing but a new dry run corrects their times on the device.
    SimulatedRun run(1000, {{"narrow", 2000, 1000, 50}}, {{4000, 5, 20e3}});
    run.slow_first_times = 4;
    run.run_for(25);
    CHECK(run.places() == "h");
    run.run_for(100);
    CHECK(run.places() == "1");
  }

  TEST_CASE("a layout on trial must beat the usual frames, and not those of a stall") {
    using Advice = detail::Learner::Advice;
    const detail::Layout on_device{{{{1, {}}}}}, on_host{{{{detail::host_site, {}}}}};
    detail::Learner learner(on_device);
    detail::FrameCounters counters;
    const auto take_frame = [&](double us) {
      counters = {counters.frames + 1, counters.wall_us + us, counters.busy_us + us};
      return learner.advise(counters.wall_us, counters, 4);
    };
    while (take_frame(100e3) != Advice::review) REQUIRE(counters.frames < 100);
    learner.begin_review(counters.wall_us, counters);
    for (int frame = 0; frame < 100; ++frame) take_frame(1e3);
    learner.end_review(counters.wall_us, on_host, counters);
    Advice verdict = Advice::none;
    while (verdict == Advice::none && counters.frames < 1000) verdict = take_frame(20e3);
    CHECK(verdict == Advice::revert);
  }

  TEST_CASE("placement follows a device that slows down for a while") {
    SimulatedRun run(frame_bytes, heavy_chain, {fast_card});
    run.run_for(3);
    run.devices[0].speed = 0.05;
    run.run_for(10);
    CHECK(run.places() == "hhh");
    run.devices[0] = fast_card;
    run.run_for(200);
    CHECK(run.places() == "111");
  }

  TEST_CASE("between places that are alike, noise does not make placement flap") {
    SimulatedRun run(1000, {{"even", 1000, 100}}, {{1, 5, 20e3}});
    run.noise = 0.4;
    run.run_for(600);
    CHECK(run.moves <= 4);
    CHECK(run.trials <= 12);
    check_near_best_fixed(run);
  }
}

}  // namespace marey::test
