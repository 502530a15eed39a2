#include "tools/profile/whole_run.hpp"

#include <cmath>

#include "io/pipe_input.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/busy_time.hpp"
#include "jobs/runner.hpp"

namespace marey::tools {
namespace {

class StageClock final : public Observer {
 public:
  void record(Span span) override {
    constexpr std::size_t max_spans = 100000;
    const std::lock_guard lock(mutex_);
    first_us_ = std::min(first_us_, span.begin_us);
    last_us_ = std::max(last_us_, span.end_us);
    engine_.add(span);
    if (span.kind == Span::Kind::decoding) decoding_us_[span.lane] += span.end_us - span.begin_us;
    if (span.kind == Span::Kind::writing) writing_us_[span.name] += span.end_us - span.begin_us;
    if (span.kind == Span::Kind::task)
      (span.activity == Activity::host ? host_tasks_ : device_tasks_).insert(span.name);
    if (spans_.size() < max_spans) spans_.push_back(std::move(span));
  }

  void fill(WholeRun& run) {
    const std::lock_guard lock(mutex_);
    const auto frame_ms = [&](double us) {
      return us / 1e3 / static_cast<double>(std::max<std::int64_t>(run.frames, 1));
    };
    run.frame_ms = frame_ms(std::max(last_us_ - first_us_, 0.0));
    run.engine_ms = frame_ms(engine_.take_us());
    for (const auto& [lane, us] : decoding_us_) run.decoding_ms = std::max(run.decoding_ms, frame_ms(us));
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
  double first_us_ = HUGE_VAL, last_us_ = -HUGE_VAL;
  jobs::BusyTime engine_;
  std::map<std::string, double> decoding_us_;  ///< By lane.
  std::map<std::string, double> writing_us_;   ///< By name.
  std::set<std::string> host_tasks_, device_tasks_;
  std::deque<Span> spans_;
};

class ClockingListener final : public jobs::JobListener {
 public:
  ClockingListener(jobs::JobListener& user, WholeRun& run) : user_(user), run_(run) {}

  void warn(const std::string& text) override { user_.warn(text); }
  void started(const Engine& engine, const std::string& /*description*/) override {
    run_.engine = engine.options();
    run_.engine.warn = nullptr;
    run_.engine.observer = nullptr;
    run_.runs_on = engine.description();
  }
  [[nodiscard]] std::shared_ptr<Observer> observer() const override { return clock; }
  void compiled(const std::string& name, Pipeline& pipeline) override { user_.compiled(name, pipeline); }
  void progress(std::int64_t done, std::optional<std::int64_t> total) override {
    user_.progress(run_.frames = done, total);
  }
  [[nodiscard]] bool wants_stop() const override { return user_.wants_stop(); }

  const std::shared_ptr<StageClock> clock = std::make_shared<StageClock>();

 private:
  jobs::JobListener& user_;
  WholeRun& run_;
};

}  // namespace

WholeRun run_whole(jobs::JobRequest request, const std::string& ending, jobs::JobListener& listener) {
  const io::TemporaryFolder folder;
  request.default_out({folder / ("result" + ending)});
  const bool is_excerpt = request.given.try_emplace("frames", std::vector<std::string>{"0:100"}).second;
  auto [job, options] = request.prepare();
  options.is_excerpt = is_excerpt;

  WholeRun run;
  ClockingListener clocking(listener, run);
  const double begin_us = trace_clock_us();
  jobs::execute(*job, std::move(options), clocking);
  run.seconds = (trace_clock_us() - begin_us) / 1e6;
  clocking.clock->fill(run);
  return run;
}

WholeRun repeat_whole(jobs::JobRequest request, const std::string& ending,
                      const jobs::JobListener& listener) {
  const io::TemporaryFolder folder;
  auto [job, options] = request.prepare();
  for (const Parameter& row : jobs::all_parameters(*job, options)) {
    if (row.has(Parameter::diagnostic)) request.given.erase(row.name);
    if (!row.has(Parameter::output) || !row.has(Parameter::path) || !request.given.contains(row.name))
      continue;
    for (int count = 0; std::string & path : request.given[row.name])
      path = folder / (row.name + std::to_string(++count) + Path(path).extension().string());
  }

  struct Silent final : jobs::JobListener {
    explicit Silent(const JobListener& of_user) : user(of_user) {}
    [[nodiscard]] bool wants_stop() const override { return user.wants_stop(); }
    const JobListener& user;
  } silent(listener);
  return run_whole(std::move(request), ending, silent);
}

bool can_repeat(const jobs::JobRequest& request) {
  return std::ranges::none_of(jobs::named_inputs(request.prepare().first->parameters()), io::is_pipe);
}

}  // namespace marey::tools
