#pragma once

#include <mutex>

#include "jobs/inputs.hpp"
#include "jobs/trace_file.hpp"
#include "marey/job.hpp"

namespace marey::jobs {

/// The lane of the job's own thread, when it writes or waits for its writers.
inline constexpr auto job_writer_lane = "writer";

/// What a job has around it while it runs: its options, its files, the engine and the report.
class Run {
 public:
  /// The viewer gives a `cache` for the frames.
  Run(RunOptions options, JobListener& listener, io::FrameCache* cache = nullptr);
  ~Run();

  RunOptions options;
  JobListener& listener;
  OutputFiles files;
  Inputs inputs;
  std::string job_name;

  void stop_if_asked() const {
    if (listener.wants_stop()) throw Interrupted();
  }

  /// Starts on first use, so that bad input is refused before a driver takes its time.
  const Engine& engine();

  /// Before the engine starts: the whole run costs about as much as tracking through so many pixels.
  void expect_work(double pixels) { expected_pixels_ = pixels; }

  /// Before the engine starts: for a job that has no graph.
  void keep_to_host() {
    engine_options_ = {.devices = {"none"}, .threads = options.threads, .observer = engine_options_.observer};
  }

  /// Goes on with other options and, if they ask for one, another engine.
  void change_options(RunOptions changed);

  /// The job's main pipeline, which the report describes. It replaces the one before.
  Pipeline& compile(const Graph& graph, const std::vector<ValueId>& outputs);
  void drop_pipeline() { pipeline_.reset(); }

  /// A further pipeline, whose tasks the report lists first. It replaces the one of the same name.
  Pipeline& compile_beside(const std::string& name, const Graph& graph, const std::vector<ValueId>& outputs);

  /// Of all pipelines. A further one that has run on only some frames counts by that share.
  [[nodiscard]] PipelineReport report() const;

  /// Runs `work`, and shows it in traces. Any thread may call it.
  void trace_writing(const std::string& name, const std::string& lane, std::int64_t frame,
                     const std::function<void()>& work) const;

  /// Adds a figure of the job's own to the report.
  void add_figure(const std::string& name, double value) { listener.figure(name, figures_[name] = value); }

  /// Writes the trace and the report, and gives all files their names.
  void publish(Job& job, std::int64_t frames);

 private:
  void check_pins() const;

  EngineOptions engine_options_;
  std::optional<double> expected_pixels_;
  std::shared_ptr<TraceFile> trace_;
  std::optional<Engine> engine_;
  std::optional<Pipeline> pipeline_;
  struct Further {
    Pipeline pipeline;
    std::int64_t earlier_frames = 0;  ///< From before the viewer's last change of the main one.
  };
  std::map<std::string, Further> further_pipelines_;
  mutable std::mutex further_mutex_;  ///< They may be compiled on another thread.
  io::TextOutput* report_file_ = nullptr;
  std::map<std::string, double> figures_;
  double started_us_ = trace_clock_us();
};

}  // namespace marey::jobs
