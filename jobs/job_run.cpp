#include "jobs/job_run.hpp"

#include <fmt/format.h>

#include "io/camera.hpp"
#include "io/frame_cache.hpp"
#include "io/image_files.hpp"
#include "io/image_series.hpp"
#include "io/tensor_source.hpp"
#include "jobs/calls/tensors.hpp"
#include "jobs/job_request.hpp"
#include "jobs/report.hpp"
#include "scheduler/pins.hpp"

namespace marey {

std::string version() { return MAREY_VERSION; }

Path file_or_within(const std::string& out, const std::string& name) {
  std::error_code ignored;
  if (std::filesystem::is_other(out, ignored)) return out;
  const std::string ending = io::ending_of(out);
  if (ending.empty() || std::filesystem::is_directory(out, ignored)) return Path(out) / name;
  if (ending != io::ending_of(name))
    throw UsageError(
        fmt::format("{}: this job writes a {} file, or into a folder", out, io::ending_of(name)));
  return out;
}

JobRun::JobRun(RunOptions options, JobListener& listener)
    : options_(std::move(options)),
      listener_(listener),
      range_(options_.range()),
      engine_options_(options_.engine_options()),
      deep_scale_(std::make_shared<io::DeepScale>(messages_said_once(), options_.given_value_range())) {
  engine_options_.warn = [&listener](const std::string& text) { listener.warn(text); };
  if (!options_.config.empty()) protect(options_.config);
  if (!options_.trace.empty()) engine_options_.observer = trace_ = std::make_shared<Trace>();
}

JobRun::JobRun(RunOptions options, JobListener& listener, io::FrameCache& cache,
               std::shared_ptr<Observer> observer)
    : JobRun(std::move(options), listener) {
  cache_ = &cache;
  engine_options_.observer = std::move(observer);
}

void JobRun::change_options(RunOptions options) {
  EngineOptions wanted = options.engine_options();
  const auto choices = [](const EngineOptions& of) {
    return std::tie(of.devices, of.placement, of.pins, of.overlap, of.threads);
  };
  if (choices(wanted) != choices(engine_options_)) {
    wanted.warn = engine_options_.warn;
    wanted.observer = engine_options_.observer;
    if (engine_) engine_ = Engine(wanted);  // While the old one lives, its devices stay open.
    engine_options_ = std::move(wanted);
  }
  options_ = std::move(options);
}

void JobRun::execute(Job& job, RunOptions options, JobListener& listener) {
  JobRun run(std::move(options), listener);
  run.job_name_ = job.about().name;
  for (const Path& input : named_inputs(job.parameters())) run.protect(input);
  try {
    run.options_.delivers ? job.deliver(run) : job.run(run);
  } catch (const std::exception&) {
    if (run.frames_done_ > 0) run.publish(job);
    run.stop_if_asked();  // A pipe that was told to stop waiting looks cut short.
    throw;
  }
  run.publish(job);
}

void JobRun::stop_if_asked() const {
  if (listener_.wants_stop()) throw Interrupted();
}

const Engine& JobRun::engine() {
  if (!engine_) {
    if (trace_) trace_file_ = &create<io::TextOutput>(options_.trace);
    if (!options_.report.empty()) report_file_ = &create<io::TextOutput>(options_.report);
    if (options_.live && !has_stream_)
      throw UsageError("--live is for a job that reads one input once, such as track, motion or flow");

    // The host finishes so little before a GPU's driver has started.
    const bool is_small = input_pixels_ && *input_pixels_ < 1e6 * cores() && options_.devices.empty() &&
                          options_.placement == Placement::automatic && options_.pins.empty();
    if (is_small) engine_options_.devices = {"none"};
    listener_.started(engine_.emplace(engine_options_));
    note(is_small ? fmt::format("running on the host alone, with {} thread{} (the input is too small to "
                                "repay a GPU's start)",
                                engine_->threads(), engine_->threads() == 1 ? "" : "s")
                  : "running on " + engine_->description());
  }
  return *engine_;
}

int JobRun::cores() const {
  return options_.threads > 0 ? options_.threads : static_cast<int>(std::thread::hardware_concurrency());
}

void JobRun::expect_work(double pixels) {
  if (cache_ == nullptr) input_pixels_ = pixels;  // A viewer does its work over and over.
}

io::Sources JobRun::open(const std::vector<std::string>& inputs) {
  return open_sources(inputs, source_options());
}

std::unique_ptr<io::FrameSource> JobRun::open_mask(const std::string& input) {
  io::SourceOptions options = source_options();
  options.scale = std::make_shared<io::DeepScale>(io::Messages(), io::ValueRange{0, 1});
  return std::move(open_sources({input}, options).front());
}

io::Sources JobRun::open_stream(const std::string& input) {
  if (io::is_camera(input)) options_.live = range_.is_live = true;
  io::SourceOptions options = source_options();
  options.allows_pipe = true;
  io::Sources sources = open_sources({input}, options);
  has_stream_ = true;
  if (const auto frames = sources.front()->expected_frames(); frames) {
    expect_work(static_cast<double>(std::min(*frames, range_.end) - range_.begin) *
                static_cast<double>(sources.front()->size().area()));
  }
  return sources;
}

io::Messages JobRun::messages_said_once() {
  const auto once = [this](void (JobListener::*tell)(const std::string&)) {
    return [this, tell](const std::string& text) {
      const std::lock_guard lock(said_mutex_);
      if (said_.insert(text).second) (listener_.*tell)(text);
    };
  };
  return {once(&JobListener::note), once(&JobListener::warn)};
}

io::SourceOptions JobRun::source_options() {
  return {.image_fps = options_.fps,
          .wants_stop = [this] { return feed_has_ended_ || listener_.wants_stop(); },
          .is_live = options_.live,
          .ignores_exif = ignores_exif_,
          .messages = messages_said_once(),
          .scale = deep_scale_};
}

io::Sources JobRun::open_sources(const std::vector<std::string>& inputs, io::SourceOptions options) {
  // Each source has a thread of its own, so many cameras need few decoder threads each.
  options.decoder_threads = std::clamp(cores() / static_cast<int>(inputs.size()), 1, 16);
  io::Sources sources;
  for (const std::string& input : inputs) {
    if (const auto tensor = options_.tensors.find(input); tensor != options_.tensors.end()) {
      sources.push_back(std::make_unique<io::TensorSource>(input, tensor->second, options_.fps));
      continue;
    }
    protect(input);
    for (const Path& image : io::find_images(input)) protect(image);
    sources.push_back(io::open_unscaled_source(input, options));
  }
  return scaled_and_cached(std::move(sources), options);
}

std::unique_ptr<io::FrameSource> JobRun::open_series(const std::vector<std::string>& images) {
  const io::SourceOptions options = source_options();
  io::Sources sources;
  sources.push_back(io::open_images(images.front(), {images.begin(), images.end()}, options));
  return std::move(scaled_and_cached(std::move(sources), options).front());
}

io::Sources JobRun::scaled_and_cached(io::Sources sources, const io::SourceOptions& options) const {
  io::scale_deep_sources(sources, options);
  if (cache_ == nullptr) return sources;
  for (auto& source : sources) source = cache_->through(std::move(source));
  return sources;
}

JobResult JobRun::with_value_range(JobResult result) const {
  if (const auto range = deep_scale_->range())
    result.values.try_emplace("value_range", rows_tensor(std::array{range->black, range->white}));
  return result;
}

io::FrameFolderOutput& JobRun::create_frames(const Path& folder, std::vector<std::string> endings,
                                             const std::string& kind) {
  return add_frames(folder, {.kind = kind.empty() ? job_name_ : kind, .endings = std::move(endings)});
}

void JobRun::clear_frames(const Path& folder, std::vector<std::string> endings, const std::string& kind) {
  const io::FrameFolderPlan plan{.kind = kind, .endings = std::move(endings), .only_clears = true};
  if (!io::numbered_files_in(folder, plan).empty()) add_frames(folder, plan);
}

io::FrameFolderOutput& JobRun::add_frames(const Path& folder, io::FrameFolderPlan plan) {
  plan.begin = options_.range().begin;
  plan.end = options_.range().end;
  plan.overwrites = options_.overwrite;
  const bool gains_images =
      !plan.only_clears && std::ranges::any_of(plan.endings, [](const std::string& ending) {
        return io::has_image_ending("frame" + ending) && ending != ".pfm";
      });
  claims_.add_output_folder(folder, io::numbered_files_in(folder, plan), gains_images);
  auto output = std::make_unique<io::FrameFolderOutput>(folder, std::move(plan));
  io::FrameFolderOutput& made = *output;
  outputs_.push_back(std::move(output));
  return made;
}

void JobRun::clear_table(const Path& path, const std::string& header) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
    create<io::OutdatedTable>(path, header);
}

io::VideoOutput* JobRun::create_overlay(const io::FrameSource& source, std::optional<Size> size) {
  if (options_.overlay.empty()) return nullptr;
  return &create<io::VideoOutput>(options_.overlay, size.value_or(source.size()), source.frame_rate(),
                                  source.pixel_aspect());
}

Pipeline& JobRun::compile(const Graph& graph, const std::vector<ValueId>& outputs) {
  pipeline_.reset();  // A device may lack the memory for both.
  pipeline_.emplace(engine().compile(graph, outputs));
  std::set<std::string> tasks;
  for (const TaskReport& task : pipeline_->report().tasks) tasks.insert(task.name);
  require_pinned_tasks(engine_options_.pins, tasks);
  listener_.compiled(*pipeline_);
  return *pipeline_;
}

std::unique_ptr<io::FrameFeed> JobRun::feed(const io::Sources& sources, Reading reading) {
  auto feed = std::make_unique<io::FrameFeed>(engine(), sources, range_,
                                              reading == Reading::colour || reading == Reading::both ? 1 : 0,
                                              reading == Reading::grey || reading == Reading::both);
  feed->on_end = [this, &ending = *feed] {
    feed_has_ended_ = true;
    if (!options_.live) return;
    add_figure("dropped_frames", static_cast<double>(ending.dropped()));
    if (ending.dropped() > 0)
      warn(fmt::format("{} frames came too fast, and were dropped", ending.dropped()));
  };
  return feed;
}

void JobRun::stream(const io::Sources& sources, Reading reading, const io::FrameStream::Submit& submit,
                    const Use& use) {
  const auto source = feed(sources, reading);
  io::FrameStream frames(*source, pipeline_->depth(), submit, [this] { stop_if_asked(); });
  while (const auto finished = frames.next()) {
    use(finished->first, finished->second);
    finish_frame(*sources.front());
  }
  finish_stream(*sources.front(), source->ended_early());
}

void JobRun::finish_frame(const io::FrameSource& lead) {
  std::optional<std::int64_t> total = lead.expected_frames();
  if (total) total = std::min(*total, range_.end) - range_.begin;
  listener_.progress(++frames_done_, total);
}

void JobRun::finish_stream(const io::FrameSource& lead, const io::FrameSource* shortest) const {
  if (frames_done_ == 0) {
    throw io::file_error((shortest != nullptr ? *shortest : lead).name(),
                         fmt::format("it ends before frame {}", range_.begin));
  }
  if (shortest != nullptr) {
    warn(fmt::format("{} ends first, so the other views' frames from {} on are not used",
                     shortest->name().string(), range_.begin + frames_done_));
  }
}

void JobRun::publish(Job& job) {
  if (trace_ || !options_.report.empty()) engine();
  if (const auto range = deep_scale_->range()) {
    add_figure("black_value", range->black);
    add_figure("white_value", range->white);
  }
  if (trace_file_ != nullptr) {
    write_trace(trace_file_->stream(), {{"marey " + job.about().name, trace_->spans()}});
    add_figure("hidden_transfer_share", trace_->hidden_transfer_share());
  }
  if (report_file_ != nullptr) {
    report_file_->write(
        to_json({job.about().name, *engine_, pipeline_ ? pipeline_->report() : PipelineReport(), frames_done_,
                 (trace_clock_us() - started_us_) / 1e6, all_parameters(job, options_), figures_}));
  }
  // All or none: a full disk must not leave new files beside old ones.
  for (const auto& output : outputs_) output->close();
  for (const auto& output : outputs_) output->publish();
}

}  // namespace marey
