#include "tools/profile/whole_run.hpp"

#include <cmath>

#include "io/pipe_input.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/runner.hpp"

namespace marey::tools {
namespace {

/// Of fewer frames, most are decoded and in flight by the time of the first result.
constexpr std::int64_t min_steady_frames = 32;

class StageClock final : public Observer {
 public:
  void record(Span span) override {
    constexpr std::size_t max_spans = 100000;
    const std::lock_guard lock(mutex_);
    if (span.name == jobs::decoding_at_opening) {
      opening_us_ += span.end_us - span.begin_us;
    } else {
      first_us_ = std::min(first_us_, span.begin_us);
    }
    last_us_ = std::max(last_us_, span.end_us);
    if (span.kind == Span::Kind::decoding) decoding_us_[span.lane] += span.end_us - span.begin_us;
    if (span.lane == jobs::job_writer_lane) writing_us_[span.name] += span.end_us - span.begin_us;
    if (span.kind == Span::Kind::task)
      (span.activity == Activity::host ? host_tasks_ : device_tasks_).insert(span.name);
    if (spans_.size() < max_spans) spans_.push_back(std::move(span));
  }

  void fill(WholeRun& run) {
    const std::lock_guard lock(mutex_);
    const auto frame_ms = [&](double us) {
      return us / 1e3 / static_cast<double>(std::max<std::int64_t>(run.frames, 1));
    };
    run.all_frame_ms = frame_ms(opening_us_ + std::max(last_us_ - first_us_, 0.0));
    if (run.frames < min_steady_frames) run.frame_ms = run.all_frame_ms;
    for (const auto& [lane, us] : decoding_us_) run.reading_ms = std::max(run.reading_ms, frame_ms(us));
    double longest_us = 0;
    for (const auto& [name, us] : writing_us_) {
      run.writing_ms += frame_ms(us);
      if (us > longest_us) std::tie(run.longest_writing, longest_us) = std::tie(name, us);
    }
    run.host_tasks = host_tasks_;
    run.device_tasks = device_tasks_;
    run.spans = {spans_.begin(), spans_.end()};
  }

 private:
  std::mutex mutex_;
  double first_us_ = HUGE_VAL, last_us_ = -HUGE_VAL, opening_us_ = 0;
  std::map<std::string, double> decoding_us_;  ///< By lane.
  std::map<std::string, double> writing_us_;   ///< By name.
  std::set<std::string> host_tasks_, device_tasks_;
  std::deque<Span> spans_;
};

class ClockingListener final : public jobs::JobListener {
 public:
  ClockingListener(jobs::JobListener& user, WholeRun& run) : user_(user), run_(run) {}

  void warn(const std::string& text) override { user_.warn(text); }
  void building(const std::string& text) override { user_.building(text); }
  void started(const Engine& engine, const std::string& /*description*/) override {
    run_.engine = engine.options();
    run_.engine.warn = run_.engine.note = nullptr;
    run_.engine.observer = nullptr;
    run_.runs_on = engine.description();
  }
  [[nodiscard]] std::shared_ptr<Observer> observer() const override { return clock; }
  void compiled(const std::string& name, Pipeline& pipeline) override { user_.compiled(name, pipeline); }
  void progress(std::int64_t done, std::optional<std::int64_t> total) override {
    // The frames that are in flight at the first result come in a burst, so the pace is taken after those.
    constexpr std::int64_t first_timed = 8;
    if (done == first_timed) first_timed_us_ = trace_clock_us();
    if (done > first_timed)
      run_.frame_ms = (trace_clock_us() - first_timed_us_) / 1e3 / static_cast<double>(done - first_timed);
    user_.progress(run_.frames = done, total);
  }
  [[nodiscard]] bool wants_stop() const override { return user_.wants_stop(); }

  const std::shared_ptr<StageClock> clock = std::make_shared<StageClock>();

 private:
  jobs::JobListener& user_;
  WholeRun& run_;
  double first_timed_us_ = 0;
};

struct SilentListener final : jobs::JobListener {
  explicit SilentListener(const JobListener& of_user) : user(of_user) {}
  [[nodiscard]] bool wants_stop() const override { return user.wants_stop(); }
  [[nodiscard]] std::shared_ptr<Observer> observer() const override { return trace; }
  const JobListener& user;
  std::shared_ptr<Trace> trace;
};

std::pair<std::unique_ptr<Job>, jobs::RunOptions> prepare_excerpt(jobs::JobRequest request, const Path& out) {
  request.default_out({out});
  const bool is_excerpt = request.given.try_emplace("frames", std::vector<std::string>{"0:100"}).second;
  auto prepared = request.prepare();
  prepared.second.is_excerpt = is_excerpt;
  return prepared;
}

jobs::JobRequest writing_into(const Path& folder, jobs::JobRequest request) {
  auto [job, options] = request.prepare();
  request.given["live"] = {"false"};  // That would time the clip, and not the job.
  for (const Parameter& row : jobs::all_parameters(*job, options)) {
    if (row.has(Parameter::diagnostic)) request.given.erase(row.name);
    if (!row.has(Parameter::output) || !row.has(Parameter::path) || !request.given.contains(row.name))
      continue;
    for (int count = 0; std::string & path : request.given[row.name])
      path = folder / (row.name + std::to_string(++count) + Path(path).extension().string());
  }
  return request;
}

std::unique_ptr<io::FrameReader> open_plain_reader(const jobs::Definition& job, const Engine& engine) {
  const io::FrameRange range{job.range.begin, job.range.end};
  if (job.footage != nullptr) return job.footage->feed_views(engine, range, job.footage->has_views());
  if (job.sources == nullptr || job.hooks.open_reader) return nullptr;
  const bool in_colour = job.reads_colour || (!job.reads_grey && !job.reads_yuv && !job.lead->deep_format());
  return std::make_unique<io::FrameFeed>(engine, *job.sources, range,
                                         in_colour ? static_cast<int>(job.sources->size()) : 0,
                                         job.reads_grey, job.reads_yuv);
}

}  // namespace

WholeRun run_whole(const jobs::JobRequest& request, const std::string& ending, jobs::JobListener& listener) {
  const io::TemporaryFolder folder;
  auto [job, options] = prepare_excerpt(request, folder / ("result" + ending));

  WholeRun run;
  ClockingListener clocking(listener, run);
  const double begin_us = trace_clock_us();
  jobs::execute(*job, std::move(options), clocking);
  run.seconds = (trace_clock_us() - begin_us) / 1e6;
  clocking.clock->fill(run);
  return run;
}

WholeRun Repeater::run(const jobs::JobRequest& request) const {
  const io::TemporaryFolder folder;
  SilentListener silent(listener);
  WholeRun whole = run_whole(writing_into(folder.path(), request), ending, silent);
  if (has_first_pass) whole.frame_ms = whole.all_frame_ms;
  return whole;
}

/// In a whole run, a decoder's threads and the engine's hold each other up, so neither's times there tell
/// which is the limit.
std::optional<double> Repeater::time_decoding(const jobs::JobRequest& request,
                                              const EngineOptions& engine) const {
  const io::TemporaryFolder folder;
  auto [job, options] = prepare_excerpt(writing_into(folder.path(), request), folder / ("result" + ending));
  SilentListener silent(listener);
  silent.trace = std::make_shared<Trace>();
  jobs::Run run(std::move(options), silent);
  jobs::DefinitionCache cache;
  jobs::Definition definition(*job, run, cache);
  if (!run.options.overlay.empty() && definition.bindings.size() == 1) definition.yuv();
  const Engine for_memory(engine);
  const auto reader = open_plain_reader(definition, for_memory);
  if (!reader) return std::nullopt;
  double begin_us = trace_clock_us(), frames = 0;
  for (const Span& span : silent.trace->spans()) {
    if (span.name == jobs::decoding_at_opening) begin_us -= span.end_us - span.begin_us;
  }
  for (; reader->next(); ++frames) run.stop_if_asked();
  return (has_first_pass ? 2 : 1) * (trace_clock_us() - begin_us) / 1e3 / std::max(frames, 1.0);
}

bool can_repeat(const jobs::JobRequest& request) {
  return std::ranges::none_of(jobs::named_inputs(request.prepare().first->parameters()), io::is_pipe);
}

}  // namespace marey::tools
