#include "jobs/run.hpp"

#include <fmt/format.h>

#include "jobs/report.hpp"
#include "jobs/request.hpp"
#include "scheduler/pins.hpp"

namespace marey {
std::string version() { return MAREY_VERSION; }
}  // namespace marey

namespace marey::jobs {

Run::Run(RunOptions run_options, JobListener& run_listener, io::FrameCache* cache)
    : options(std::move(run_options)),
      listener(run_listener),
      inputs(options, listener, files, cache),
      engine_options_(options.engine_options()) {
  engine_options_.warn = [&run_listener](const std::string& text) { run_listener.warn(text); };
  engine_options_.note = [&run_listener](const std::string& text) { run_listener.building(text); };
  engine_options_.observer = listener.observer();
  if (!options.config.empty()) files.protect(options.config);
}

Run::~Run() {
  if (trace_) trace_->stop();  // It may outlive its file.
}

void Run::change_options(RunOptions changed) {
  EngineOptions wanted = changed.engine_options();
  const auto choices = [](const EngineOptions& of) {
    return std::tie(of.devices, of.placement, of.pins, of.overlap, of.threads);
  };
  if (choices(wanted) != choices(engine_options_)) {
    wanted.warn = engine_options_.warn;
    wanted.note = engine_options_.note;
    wanted.observer = engine_options_.observer;
    if (engine_) engine_ = Engine(wanted);  // While the old one lives, its devices stay open.
    engine_options_ = std::move(wanted);
  }
  options = std::move(changed);
}

const Engine& Run::engine() {
  if (engine_) return *engine_;
  if (!options.trace.empty()) {
    engine_options_.observer = trace_ =
        std::make_shared<TraceFile>(files.create(options.trace).stream(), job_name, engine_options_.observer);
  }
  if (!options.report.empty()) report_file_ = &files.create(options.report);
  if (options.live && !inputs.has_stream)
    throw UsageError("--live is for a job that reads one input once, such as track, motion or flow");

  // The host finishes so little work before a GPU's driver has started. The viewer repeats its work, though.
  const bool is_small = expected_pixels_ && *expected_pixels_ < 1e6 * options.cores() &&
                        options.destination != Destination::viewer && options.devices.empty() &&
                        options.placement == Placement::automatic;
  const bool pins_to_device =
      std::ranges::any_of(engine_options_.pins, [](const auto& pin) { return pin.second != Place::host; });
  if (is_small && pins_to_device) engine_options_.placement = Placement::host;
  if (is_small && !pins_to_device) engine_options_.devices = {"none"};
  const int threads = engine_.emplace(engine_options_).threads();
  listener.started(*engine_, is_small && !pins_to_device
                                 ? fmt::format("running on the host alone, with {} thread{} (the input is "
                                               "too small to repay a GPU's start)",
                                               threads, threads == 1 ? "" : "s")
                                 : "running on " + engine_->description());
  return *engine_;
}

Pipeline& Run::compile(const Graph& graph, const std::vector<ValueId>& outputs) {
  pipeline_.reset();  // A device may lack the memory for both.
  pipeline_.emplace(engine().compile(graph, outputs));
  if (options.destination == Destination::viewer) {
    const std::scoped_lock lock(further_mutex_);
    for (auto& [name, further] : further_pipelines_)
      further.earlier_frames = further.pipeline.report().frames;
  } else {
    check_pins();  // In the viewer, a setting may take a task away for a while.
  }
  listener.compiled("", *pipeline_);
  return *pipeline_;
}

void Run::check_pins() const {
  if (engine_options_.pins.empty()) return;
  const PipelineReport all = report();
  std::set<std::string> tasks;
  for (const TaskReport& task : all.tasks) tasks.insert(task.name);

  // A pin from the viewer may name the task of a layer, which no file needs.
  std::map<std::string, Place> pins = engine_options_.pins;
  std::erase_if(pins, [&](const auto& pin) {
    return std::ranges::any_of(all.unused_tasks,
                               [&](const std::string& task) { return pin_names_task(pin.first, task); });
  });
  require_pinned_tasks(pins, tasks);
}

Pipeline& Run::compile_beside(const std::string& name, const Graph& graph,
                              const std::vector<ValueId>& outputs) {
  const std::scoped_lock lock(further_mutex_);
  further_pipelines_.erase(name);
  Pipeline& pipeline =
      further_pipelines_.emplace(name, Further{engine().compile(graph, outputs)}).first->second.pipeline;
  listener.compiled(name, pipeline);
  return pipeline;
}

PipelineReport Run::report() const {
  const PipelineReport main = pipeline_ ? pipeline_->report() : PipelineReport();
  PipelineReport all{.frames = main.frames};
  const std::scoped_lock lock(further_mutex_);
  for (const auto& [name, further] : further_pipelines_) {
    const PipelineReport own = further.pipeline.report();
    const std::int64_t frames = own.frames - further.earlier_frames;
    append_report(all, own,
                  frames < main.frames ? static_cast<double>(frames) / static_cast<double>(main.frames) : 1);
  }
  append_report(all, main, 1);
  return all;
}

void Run::trace_writing(const std::string& name, const std::string& lane, std::int64_t frame,
                        const std::function<void()>& work) const {
  Observer* const observer = engine_options_.observer.get();
  if (observer == nullptr) return work();
  const double begin_us = trace_clock_us();
  work();
  observer->record({name, Activity::host, lane, frame, begin_us, trace_clock_us(), 0, Span::Kind::writing});
}

void Run::publish(Job& job, std::int64_t frames) {
  if (!options.trace.empty() || !options.report.empty()) engine();
  if (const auto range = inputs.deep_scale().range()) {
    add_figure("black_value", range->black);
    add_figure("white_value", range->white);
  }
  if (trace_) add_figure("hidden_transfer_share", trace_->finish());
  if (report_file_ != nullptr) {
    report_file_->write(
        to_json({job.about().name, *engine_, report(), frames, (trace_clock_us() - started_us_) / 1e6,
                 all_parameters(job, options), figures_, inputs.decoders()}));
  }
  trace_writing("close the files", job_writer_lane, frames, [&] { files.publish(); });
}

}  // namespace marey::jobs
