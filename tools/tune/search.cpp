#include "tools/tune/search.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/geometry/median.hpp"
#include "scheduler/profiles.hpp"
#include "tools/profile/pace.hpp"
#include "tools/tune/idle_task.hpp"

namespace marey::tools {
namespace {

constexpr int checked_frames = 3;
constexpr double timing_seconds = 0.03;

/// A smaller gain is noise. The default value then stays, since it is the one that other devices have tested.
bool is_clearly_below(double us, double other_us) { return us < 0.97 * other_us && us < other_us - 0.5; }

/// Adds up, for each frame, the device's time in some tasks.
class TaskClock final : public Observer {
 public:
  explicit TaskClock(std::set<std::string> tasks) : tasks_(std::move(tasks)) {}

  void record(Span span) override {
    const std::lock_guard lock(mutex_);
    if (span.activity == Activity::compute && span.kind == Span::Kind::task && span.frame > 0 &&
        tasks_.contains(span.name))
      frames_us_[span.frame] += span.end_us - span.begin_us;
  }

  [[nodiscard]] double median_us() const {
    const std::lock_guard lock(mutex_);
    std::vector<float> times;
    for (const auto& [frame, us] : frames_us_) times.push_back(static_cast<float>(us));
    if (times.empty()) throw Error("the device's driver gives no timestamps, so its kernels cannot be timed");
    return median(times);
  }

 private:
  std::set<std::string> tasks_;
  mutable std::mutex mutex_;
  std::map<std::int64_t, double> frames_us_;
};

EngineOptions strictly_on_device(EngineOptions options) {
  options.placement = Placement::device;
  options.falls_back = false;
  return options;
}

}  // namespace

TuningSearch::TuningSearch(EngineOptions device, Tuning start, jobs::JobListener& listener)
    : options_(strictly_on_device(std::move(device))),
      keeps_device_open_(options_),
      best_(std::move(start)),
      vendor_choices_(starting_choices(*keeps_device_open_.device())),
      listener_(listener) {}

Engine TuningSearch::engine_for(const Tuning& tuning, std::shared_ptr<Observer> observer) const {
  if (listener_.wants_stop()) throw Interrupted();
  EngineOptions options = options_;
  options.tuning = tuning;
  options.times_every_task = observer != nullptr;
  options.observer = std::move(observer);
  return Engine(options);
}

void TuningSearch::measure_costs() {
  const auto chain_us = [&](int words, int tasks, bool alone) {
    const Engine engine = engine_for({.route = Route::pinned});
    Graph graph;
    const auto last =
        graph.repeat("chain", tasks, graph.input<Array<int>>("words", words),
                     [&](int /*link*/, const auto& value) { return graph.add(IdleTask{}, value); });
    Pipeline pipeline = engine.compile(graph, {last});
    const auto input = engine.allocate<Array<int>>(words);
    std::ranges::fill(input.view(), 0);
    const auto submit = [&](std::int64_t /*step*/) {
      Pending pending = pipeline.submit(input);
      if (alone) pending.wait();
      return pending;
    };
    measure_pace(pipeline, submit, 0, 8);
    return 1e3 * measure_pace(pipeline, submit, 0, 8, 0.2).frame_ms;
  };
  const auto rounded = [](double value) { return std::max(std::round(10 * value) / 10, 0.1); };
  constexpr int links = 100, words = 4 << 20;
  best_.launch_us = rounded(chain_us(1, links, false) / links);
  best_.crossing_us = rounded(chain_us(1, 1, true) / 2 - best_.launch_us);
  best_.transfer_gb_s = rounded(sizeof(int) * words / chain_us(words, 1, false) / 1e3);
  listener_.note(fmt::format("a launch takes {} us, a crossing {} us, and the bus carries {} GB/s",
                             best_.launch_us, best_.crossing_us, best_.transfer_gb_s));
}

std::string TuningSearch::result_of(const detail::Recording& recording, const Tuning& tuning) const {
  auto replay = recording.replay_on(engine_for(tuning));
  std::string bytes;
  for (int frame = 0; frame < checked_frames; ++frame) bytes += recording.bytes_of(replay.submit(frame));
  return bytes;
}

std::string TuningSearch::reference_of(const detail::Recording& recording) const {
  const Tuning plain{.route = Route::pageable};
  std::string reference = result_of(recording, plain);
  if (result_of(recording, plain) != reference) {
    throw Error(
        fmt::format("{} gives two results for the same frames, so it cannot be tuned; update its driver",
                    keeps_device_open_.device()->name));
  }
  return reference;
}

double TuningSearch::task_us(const detail::Recording& recording, const Tuning& tuning,
                             const std::set<std::string>& tasks) const {
  const auto clock = std::make_shared<TaskClock>(tasks);
  auto replay = recording.replay_on(engine_for(tuning, clock));
  measure_pace(
      replay.pipeline, [&](std::int64_t step) { return replay.submit(step); }, 0, 4, timing_seconds);
  return clock->median_us();
}

double TuningSearch::frame_us(const detail::Recording& recording, const Tuning& tuning) const {
  auto replay = recording.replay_on(engine_for(tuning));
  const auto submit = [&](std::int64_t step) { return replay.submit(step); };
  const Pace warm = measure_pace(replay.pipeline, submit, 0, 6, 0.05);
  return 1e3 * measure_pace(replay.pipeline, submit, warm.frames, 8, 0.2).frame_ms;
}

void TuningSearch::choose(const std::string& what, const std::vector<Candidate>& candidates,
                          const detail::Recording& recording, const std::string& reference,
                          const Measure& measure) {
  const Candidate* winner = &candidates.front();
  const double usual_us = measure(winner->tuning);
  double best_us = usual_us;
  for (const Candidate& candidate : std::span(candidates).subspan(1)) {
    try {
      if (result_of(recording, candidate.tuning) != reference) {
        listener_.note(fmt::format("{}: {} is rejected, as its result is wrong", what, candidate.name));
      } else if (const double us = measure(candidate.tuning);
                 is_clearly_below(us, best_us) &&
                 is_clearly_below(measure(candidate.tuning), measure(winner->tuning))) {
        winner = &candidate;
        best_us = us;
      }
    } catch (const DeviceError& error) {
      listener_.note(fmt::format("{}: {} is rejected: {}", what, candidate.name, error.what()));
      keeps_device_open_ = Engine(options_);
    }
  }
  best_ = winner->tuning;
  listener_.note(winner == &candidates.front()
                     ? fmt::format("{}: {} stays, at {:.1f} us", what, winner->name, usual_us)
                     : fmt::format("{}: {} takes {:.1f} us, against {:.1f} for {}", what, winner->name,
                                   best_us, usual_us, candidates.front().name));
}

void TuningSearch::choose_route(const detail::Recording& recording) {
  // A discrete GPU would read shared memory across the bus, so that route is not tried there.
  const std::vector<Route> routes = keeps_device_open_.device()->shares_host_memory
                                        ? std::vector{Route::shared, Route::pinned, Route::pageable}
                                        : std::vector{Route::pinned, Route::pageable};
  std::vector<Candidate> candidates;
  for (const Route route : routes) {
    Candidate candidate{name_of(route), best_};
    candidate.tuning.route = route;
    candidates.push_back(candidate);
  }
  const std::string reference = reference_of(recording);
  // The default route must be checked too. The reference came from `pageable`, the last candidate.
  while (candidates.size() > 1 && result_of(recording, candidates.front().tuning) != reference) {
    listener_.note(fmt::format("route: {} is rejected, as its result is wrong", candidates.front().name));
    candidates.erase(candidates.begin());
  }
  choose("route", candidates, recording, reference,
         [&](const Tuning& tuning) { return frame_us(recording, tuning); });
}

void TuningSearch::choose_queues(const detail::Recording& recording) {
  std::vector<Candidate> candidates;
  for (int queues = 1; queues <= max_compute_queues; ++queues) {
    candidates.push_back({std::to_string(queues), best_});
    candidates.back().tuning.compute_queues = queues;
  }
  choose("compute queues", candidates, recording, reference_of(recording),
         [&](const Tuning& tuning) { return frame_us(recording, tuning); });
}

void TuningSearch::choose_knobs(const detail::Recording& recording) {
  const std::string reference = reference_of(recording);
  // A variant can bring knobs of its own, so look again after each choice.
  for (;;) {
    std::string knob;
    std::vector<std::string> values;
    std::set<std::string> tasks;
    for (const TaskReport& task : recording.replay_on(engine_for(best_)).pipeline.report().tasks) {
      for (const auto& [name, offered] : task.knobs) {
        if (knob.empty() && !tuned_.contains(name)) {
          knob = name;
          values = offered;
        }
        if (name == knob) tasks.insert(task.name);
      }
    }
    if (knob.empty()) return;
    tuned_.insert(knob);

    // A vendor's starting profile fills in what a user's leaves out, so its knobs are always written.
    const bool has_vendor_choice = vendor_choices_.contains(knob);
    if (has_vendor_choice)
      std::ranges::stable_partition(
          values, [&](const std::string& value) { return value == vendor_choices_.at(knob); });
    best_.choices.erase(knob);
    std::vector<Candidate> candidates;
    for (const std::string& value : values) {
      candidates.push_back({value, best_});
      if (value != values.front() || has_vendor_choice) candidates.back().tuning.choices[knob] = value;
    }
    choose(knob, candidates, recording, reference,
           [&](const Tuning& tuning) { return task_us(recording, tuning, tasks); });
  }
}

}  // namespace marey::tools
