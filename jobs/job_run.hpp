// What every job has around it: the engine, its sources and outputs, progress, and the report.
#pragma once

#include <set>

#include "io/deep_scale.hpp"
#include "io/frame_cache.hpp"
#include "io/frame_folder.hpp"
#include "io/frame_stream.hpp"
#include "io/video_output.hpp"
#include "jobs/file_claims.hpp"
#include "jobs/job.hpp"
#include "marey/jobs.hpp"

namespace marey {

/// Where a job's one file goes: `out` itself, or `name` within it if it has no ending. Throws if it has
/// another ending than `name`.
Path file_or_within(const std::string& out, const std::string& name);

/// The options that all jobs share.
struct RunOptions {
  std::vector<std::string> devices;
  Placement placement = Placement::automatic;
  std::vector<std::string> pins;
  bool no_overlap = false;
  int threads = 0;
  std::string frames;
  bool live = false;
  double fps = io::SourceOptions{}.image_fps;
  std::string value_range;
  int seed = 0;
  bool overwrite = false;
  std::string config;  ///< The settings file that the caller has applied.
  std::string overlay;
  std::string trace;
  std::string report;
  std::map<std::string, Tensor> tensors;  ///< Inputs in memory, by the names that stand for them.
  bool delivers = false;                  ///< Results go to the listener.

  Parameters parameters();

  /// These throw a UsageError for words that they cannot read.
  [[nodiscard]] io::FrameRange range() const;
  [[nodiscard]] std::optional<io::ValueRange> given_value_range() const;
  [[nodiscard]] EngineOptions engine_options() const;
};

/// How a running job reaches its user. The library itself never prints.
class JobListener {
 public:
  virtual ~JobListener() = default;

  /// Any thread may call this, `warn` and `wants_stop`.
  virtual void note(const std::string& /*text*/) {}

  /// Something failed or is in doubt, and the job goes on.
  virtual void warn(const std::string& /*text*/) {}
  virtual void started(const Engine& /*engine*/) {}
  /// The job's pipeline, before its first frame.
  virtual void compiled(Pipeline& /*pipeline*/) {}
  /// For a job whose result is text.
  virtual void say(const std::string& /*lines*/) {}
  virtual void receive(JobResult&& /*result*/) {}
  /// One of the report's.
  virtual void figure(const std::string& /*name*/, double /*value*/) {}
  virtual void progress(std::int64_t /*done*/, std::optional<std::int64_t> /*total*/) {}
  [[nodiscard]] virtual bool wants_stop() const { return false; }
};

/// `floats` are for a deep source whose depth is to be kept.
enum class Reading { grey, colour, both, floats };

class JobRun {
 public:
  /// Runs the job and publishes its outputs. If it fails or is stopped after some frames, those frames
  /// are published before the exception goes on; before the first, nothing is.
  static void execute(Job& job, RunOptions options, JobListener& listener);

  JobRun(RunOptions options, JobListener& listener);

  /// For a take: inputs are read through `cache`, and `observer` is told of all work.
  JobRun(RunOptions options, JobListener& listener, io::FrameCache& cache,
         std::shared_ptr<Observer> observer);

  /// For a take: goes on with another seed and, if they ask for one, another engine.
  void change_options(RunOptions options);

  [[nodiscard]] const RunOptions& options() const { return options_; }
  RunOptions& options() { return options_; }
  [[nodiscard]] io::FrameRange range() const { return range_; }
  void note(const std::string& text) const { listener_.note(text); }
  void warn(const std::string& text) const { listener_.warn(text); }
  void say(const std::string& lines) const { listener_.say(lines); }
  void deliver(JobResult result) const { listener_.receive(with_value_range(std::move(result))); }
  void stop_if_asked() const;

  /// Started on first use, so that bad input is refused before a driver takes its time.
  const Engine& engine();

  /// Before the engine starts: the whole run costs about as much as tracking through so many pixels.
  void expect_work(double pixels);

  /// Before the engine starts: for a job that has no graph.
  void keep_to_host() { engine_options_ = {.devices = {"none"}, .threads = options_.threads}; }

  /// Deep inputs share one scale, also with those that are opened later.
  io::Sources open(const std::vector<std::string>& inputs);

  /// An image of which only matters where it is not black.
  std::unique_ptr<io::FrameSource> open_mask(const std::string& input);

  /// Photographs that are opened from now on stay as they are stored, whatever their EXIF tags say.
  void ignore_exif() { ignores_exif_ = true; }

  /// For a job that opens its sources by itself, on any thread.
  [[nodiscard]] io::SourceOptions source_options();

  /// Of the deep inputs.
  [[nodiscard]] io::DeepScale& deep_scale() const { return *deep_scale_; }
  [[nodiscard]] JobResult with_value_range(JobResult result) const;

  /// For a job that reads its one input once: that may be a pipe or a camera, and live.
  io::Sources open_stream(const std::string& input);

  /// Images that the caller has listed, as one source.
  std::unique_ptr<io::FrameSource> open_series(const std::vector<std::string>& images);

  /// Reads the range of the sources.
  std::unique_ptr<io::FrameFeed> feed(const io::Sources& sources, Reading reading);

  /// Marks a file as one that no output may replace.
  void protect(const Path& input) { claims_.add_input(input); }

  /// An output that is published with the run. `open` makes it, once its path is known to be free.
  template <class Open>
  auto& create_with(const Path& path, const Open& open) {
    claims_.add_output(path);
    auto output = open();
    auto& made = *output;
    outputs_.push_back(std::move(output));
    return made;
  }

  template <class Kind, class... Arguments>
  Kind& create(const Path& path, const Arguments&... arguments) {
    return create_with(path, [&] { return std::make_unique<Kind>(path, arguments...); });
  }

  /// A folder of numbered files with these endings. `kind` names results that several jobs give alike.
  io::FrameFolderOutput& create_frames(const Path& folder, std::vector<std::string> endings,
                                       const std::string& kind = "");

  /// For such a folder that the job writes in other runs, but not in this one: an earlier run's files go.
  void clear_frames(const Path& folder, std::vector<std::string> endings, const std::string& kind);

  /// The same for a table with this first line.
  void clear_table(const Path& path, const std::string& header);

  /// The video of `--overlay`, at the rate and with the shape of pixels of `source`; null if none was asked
  /// for.
  io::VideoOutput* create_overlay(const io::FrameSource& source, std::optional<Size> size = {});

  /// The pipeline lives as long as this run, and the report describes it.
  Pipeline& compile(const Graph& graph, const std::vector<ValueId>& outputs);

  /// Runs the range through the pipeline, and hands `use` the finished frames in order.
  using Use = std::function<void(const io::Frames&, const Pending&)>;
  void stream(const io::Sources& sources, Reading reading, const io::FrameStream::Submit& submit,
              const Use& use);

  /// For a job that streams by itself: counts a frame whose results are written. `lead` gives the total.
  void finish_frame(const io::FrameSource& lead);

  /// The same for a job whose frames are no one source's.
  void finish_one_of(std::int64_t total) { listener_.progress(++frames_done_, total); }

  /// For a pass that has nothing to publish yet.
  void show_progress(std::int64_t done, std::int64_t total) const { listener_.progress(done, total); }

  /// Throws if no frame was finished, and notes the `shortest` source if one ended before the others.
  void finish_stream(const io::FrameSource& lead, const io::FrameSource* shortest) const;

  void begin_no_earlier(std::int64_t frame) { range_.begin = std::max(range_.begin, frame); }
  void limit_to_one_frame() { range_.end = range_.begin + 1; }

  /// Adds a figure of the job's own to the report.
  void add_figure(const std::string& name, double value) { listener_.figure(name, figures_[name] = value); }

 private:
  [[nodiscard]] int cores() const;
  io::Sources open_sources(const std::vector<std::string>& inputs, io::SourceOptions options);
  [[nodiscard]] io::Sources scaled_and_cached(io::Sources sources, const io::SourceOptions& options) const;
  io::Messages messages_said_once();
  io::FrameFolderOutput& add_frames(const Path& folder, io::FrameFolderPlan plan);
  void publish(Job& job);

  RunOptions options_;
  JobListener& listener_;
  io::FrameRange range_;
  EngineOptions engine_options_;
  io::FrameCache* cache_ = nullptr;
  std::string job_name_;
  std::mutex said_mutex_;
  std::set<std::string> said_;  ///< By the sources, which some jobs read more than once.
  std::shared_ptr<io::DeepScale> deep_scale_;
  bool ignores_exif_ = false;
  std::optional<double> input_pixels_;
  bool has_stream_ = false;
  std::atomic<bool> feed_has_ended_ = false;
  std::shared_ptr<Trace> trace_;
  std::optional<Engine> engine_;
  std::optional<Pipeline> pipeline_;
  FileClaims claims_;
  std::vector<std::unique_ptr<io::Output>> outputs_;
  io::TextOutput* trace_file_ = nullptr;
  io::TextOutput* report_file_ = nullptr;
  std::map<std::string, double> figures_;
  std::int64_t frames_done_ = 0;
  double started_us_ = trace_clock_us();
};

}  // namespace marey
