#include "tools/profile/replay.hpp"

#include "jobs/report.hpp"

namespace marey::tools {
namespace {

constexpr int warm_up_frames = 4;
constexpr int min_timed_frames = 8;
constexpr int max_traced_frames = 40;

/// A trace that ignores all spans until `is_open` is set.
struct GatedTrace final : Observer {
  void record(Span span) override {
    if (is_open) trace.record(std::move(span));
  }
  std::atomic<bool> is_open = false;
  Trace trace;
};

}  // namespace

std::vector<Span> ProfileRun::spans() const {
  std::vector<Span> all;
  for (const TracedFrames& traced : traces) all.insert(all.end(), traced.spans.begin(), traced.spans.end());
  return all;
}

bool place_alike(const EngineOptions& a, const EngineOptions& b) {
  return std::tie(a.devices, a.placement, a.pins, a.overlap, a.threads) ==
         std::tie(b.devices, b.placement, b.pins, b.overlap, b.threads);
}

Engine Replayer::engine_for(EngineOptions options) const {
  options.warn = [&listener = listener_](const std::string& text) { listener.warn(text); };
  return Engine(std::move(options));
}

Pace Replayer::play(detail::Recording::Replay& replay, std::int64_t first, std::int64_t min_frames,
                    double seconds) const {
  const auto submit = [&](std::int64_t step) {
    if (listener_.wants_stop()) throw Interrupted();
    return replay.submit(step);
  };
  return measure_pace(replay.pipeline, submit, first, min_frames,
                      seconds / static_cast<double>(job_.pipelines.size()));
}

ProfileRun Replayer::time(const std::string& placement, const EngineOptions& options) const {
  const Engine engine = engine_for(options);
  ProfileRun run{placement, options, engine.description(), engine.threads()};
  for (const auto& [recording, runs_per_frame, is_first_pass] : job_.pipelines) {
    auto replay = recording->replay_on(engine);
    play(replay, 0, warm_up_frames, 0);
    const Pace pace = play(replay, warm_up_frames, min_timed_frames, seconds_);
    run.pace.frames = pace.frames;
    run.pace.frame_ms += runs_per_frame * pace.frame_ms;
    run.pace.median_latency_ms += runs_per_frame * pace.median_latency_ms;
    run.pace.p99_latency_ms += runs_per_frame * pace.p99_latency_ms;
    jobs::append_report(run.report, replay.pipeline.report(), runs_per_frame);
  }
  return run;
}

void Replayer::trace(ProfileRun& timed) const {
  EngineOptions options = timed.options;
  options.times_every_task = !options.overlap;  // With overlap, that would change what hides behind what.
  for (const auto& [recording, runs_per_frame, is_first_pass] : job_.pipelines) {
    const auto gate = std::make_shared<GatedTrace>();
    options.observer = gate;
    auto replay = recording->replay_on(engine_for(options));
    const Pace before = play(replay, 0, warm_up_frames, timed.report.moves > 0 ? seconds_ : 0);
    gate->is_open = true;
    const std::int64_t frames = runs_per_frame < 0.5 ? min_timed_frames : max_traced_frames;
    play(replay, before.frames, std::min(timed.pace.frames, frames), 0);
    timed.traces.push_back({gate->trace.spans(), runs_per_frame});
    if (timed.report.upload_bytes + timed.report.download_bytes > 0)
      timed.hidden_share = gate->trace.hidden_transfer_share();
  }
}

ProfileRun Replayer::time_and_trace(const std::string& placement, const EngineOptions& options) {
  const auto known =
      std::ranges::find_if(traced_, [&](const ProfileRun& run) { return place_alike(run.options, options); });
  ProfileRun run = known != traced_.end() ? *known : time(placement, options);
  run.placement = placement;
  if (known != traced_.end()) return run;
  trace(run);
  return traced_.emplace_back(std::move(run));
}

}  // namespace marey::tools
