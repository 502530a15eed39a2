#include "jobs/run.hpp"

#include <fmt/format.h>

#include "jobs/report.hpp"
#include "jobs/request.hpp"
#include "scheduler/pins.hpp"

namespace marey {
std::string version() { return MAREY_VERSION; }
}  // namespace marey

namespace marey::jobs {

Run::Run(RunOptions run_options, JobListener& run_listener, io::FrameCache* cache,
         std::shared_ptr<Observer> observer)
    : options(std::move(run_options)),
      listener(run_listener),
      inputs(options, listener, files, cache),
      engine_options_(options.engine_options()) {
  engine_options_.warn = [&run_listener](const std::string& text) { run_listener.warn(text); };
  engine_options_.observer = std::move(observer);
  if (!options.config.empty()) files.protect(options.config);
  if (!options.trace.empty()) engine_options_.observer = trace_ = std::make_shared<Trace>();
}

void Run::change_options(RunOptions changed) {
  EngineOptions wanted = changed.engine_options();
  const auto choices = [](const EngineOptions& of) {
    return std::tie(of.devices, of.placement, of.pins, of.overlap, of.threads);
  };
  if (choices(wanted) != choices(engine_options_)) {
    wanted.warn = engine_options_.warn;
    wanted.observer = engine_options_.observer;
    if (engine_) engine_ = Engine(wanted);  // While the old one lives, its devices stay open.
    engine_options_ = std::move(wanted);
  }
  options = std::move(changed);
}

const Engine& Run::engine() {
  if (engine_) return *engine_;
  if (trace_) trace_file_ = &files.create(options.trace);
  if (!options.report.empty()) report_file_ = &files.create(options.report);
  if (options.live && !inputs.has_stream)
    throw UsageError("--live is for a job that reads one input once, such as track, motion or flow");

  // The host finishes so little work before a GPU's driver has started. The viewer repeats its work, though.
  const bool is_small = expected_pixels_ && *expected_pixels_ < 1e6 * options.cores() &&
                        options.destination != Destination::viewer && options.devices.empty() &&
                        options.placement == Placement::automatic && options.pins.empty();
  if (is_small) engine_options_.devices = {"none"};
  const int threads = engine_.emplace(engine_options_).threads();
  listener.started(*engine_, is_small
                                 ? fmt::format("running on the host alone, with {} thread{} (the input is "
                                               "too small to repay a GPU's start)",
                                               threads, threads == 1 ? "" : "s")
                                 : "running on " + engine_->description());
  return *engine_;
}

Pipeline& Run::compile(const Graph& graph, const std::vector<ValueId>& outputs) {
  pipeline_.reset();  // A device may lack the memory for both.
  pipeline_.emplace(engine().compile(graph, outputs));
  if (options.destination != Destination::viewer) {  // There, a pin may name the task of a hidden layer.
    std::set<std::string> tasks;
    for (const TaskReport& task : report().tasks) tasks.insert(task.name);
    require_pinned_tasks(engine_options_.pins, tasks);
  }
  listener.compiled(*pipeline_);
  return *pipeline_;
}

Pipeline& Run::compile_beside(const std::string& name, const Graph& graph,
                              const std::vector<ValueId>& outputs) {
  const std::scoped_lock lock(further_mutex_);
  further_pipelines_.erase(name);
  return further_pipelines_.emplace(name, engine().compile(graph, outputs)).first->second;
}

PipelineReport Run::report() const {
  PipelineReport all;
  const auto append = [&](const Pipeline& pipeline) {
    PipelineReport own = pipeline.report();
    const int first_row = static_cast<int>(all.tasks.size());
    for (TaskReport& task : own.tasks) {
      for (TaskReport::Input& input : task.inputs) input.row += input.row >= 0 ? first_row : 0;
      all.tasks.push_back(std::move(task));
    }
    all.upload_bytes += own.upload_bytes;
    all.download_bytes += own.download_bytes;
    all.device_memory_bytes += own.device_memory_bytes;
    all.trials += own.trials;
    all.moves += own.moves;
  };
  const std::scoped_lock lock(further_mutex_);
  for (const auto& [name, pipeline] : further_pipelines_) append(pipeline);
  if (pipeline_) append(*pipeline_);
  return all;
}

void Run::publish(Job& job, std::int64_t frames) {
  if (trace_ || !options.report.empty()) engine();
  if (const auto range = inputs.deep_scale().range()) {
    add_figure("black_value", range->black);
    add_figure("white_value", range->white);
  }
  if (trace_file_ != nullptr) {
    write_trace(trace_file_->stream(), {{find_job(job.about().name).command, trace_->spans()}});
    add_figure("hidden_transfer_share", trace_->hidden_transfer_share());
  }
  if (report_file_ != nullptr) {
    report_file_->write(
        to_json({job.about().name, *engine_, report(), frames, (trace_clock_us() - started_us_) / 1e6,
                 all_parameters(job, options), figures_}));
  }
  files.publish();
}

}  // namespace marey::jobs
