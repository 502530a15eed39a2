#include <fmt/format.h>

#include <opencv2/core/mat.hpp>

#include "io/tensor_source.hpp"
#include "jobs/calls/call.hpp"
#include "jobs/runner.hpp"
#include "marey/parallel.hpp"

namespace marey {

using jobs::CallKind;

struct JobProcessor::Parts : jobs::MessageQueue {
  Parts(std::pair<std::unique_ptr<Job>, jobs::RunOptions> call, const JobOptions& options)
      : MessageQueue(options),
        job(std::move(call.first)),
        about(job->about()),
        run(std::move(call.second), *this) {}

  void receive(JobResult&& received) override { result = std::move(received); }

  [[nodiscard]] io::Sources open(const std::vector<Tensor>& images) const {
    const int count = static_cast<int>(images.size());
    if (const Range counts = about.handed_images; count < counts.begin || count >= counts.end)
      throw UsageError(fmt::format("{} does not take {} images at once", about.name, count));
    io::Sources opened;
    for (const Tensor& image : images) {
      const char* label = count == 1 ? "image" : opened.empty() ? "first image" : "second image";
      opened.push_back(std::make_unique<io::TensorSource>(io::tensor_name(label), image, run.options.fps));
      if (opened.back()->expected_frames() != 1) {
        throw UsageError(
            fmt::format("{}: this is a clip of {} frames; an image has its colours on the last axis",
                        io::tensor_name(label), *opened.back()->expected_frames()));
      }
    }
    return opened;
  }

  void start(const std::vector<Tensor>& images) {
    first = open(images);
    shape = io::shape_of(first);
    runner.emplace(*job, run, &first);
  }

  void require_like_first(const io::Sources& sources) const {
    if (sources.size() != first.size())
      throw UsageError(fmt::format("frame {} has another number of images than those before it", next));
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i]->deep_format() != first[i]->deep_format())
        throw UsageError(fmt::format("frame {} has another type of pixels than those before it", next));
      const Size size = sources[i]->size(), wanted = first[i]->size();
      if (size == wanted) continue;
      throw UsageError(fmt::format("frame {} is {}x{}, but the frames before it are {}x{}", next, size.width,
                                   size.height, wanted.width, wanted.height));
    }
  }

  static cv::Mat stored(const io::FrameSource& image) {
    return static_cast<const io::TensorSource&>(image).stored(0, {0, image.size().height});
  }

  /// Fits the run's scale to the deep images among these.
  void scale_to(const io::Sources& images, bool is_whole) const {
    std::optional<io::RangeMeter> meter;
    for (const auto& image : images) {
      if (!meter && image->deep_format()) meter.emplace(*image->deep_format());
      if (!meter || image->deep_format() != meter->format()) continue;
      if (!run.inputs.deep_scale().is_given() && !meter->is_final()) meter->add(stored(*image));
    }
    if (meter)
      run.inputs.deep_scale().fit(images.front()->name(), *meter,
                                  is_whole ? io::Coverage::whole : io::Coverage::start);
  }

  [[nodiscard]] io::ValueRange range_for(const io::FrameSource& image) const {
    if (!image.deep_format()) return {};
    io::DeepScale& scale = run.inputs.deep_scale();
    if (image.deep_format() == scale.format() || scale.is_given())
      return scale.is_fixed() ? *scale.range() : scale.follow(stored(image));
    io::RangeMeter meter(*image.deep_format());
    meter.add(stored(image));
    return meter.range();
  }

  io::Frames copy(const io::Sources& sources) {
    const Engine& engine = run.engine();
    io::Frames frames{next, static_cast<double>(next) / run.options.fps};
    const bool reads_grey = runner->definition().reads_grey, reads_colour = runner->definition().reads_colour;
    if (!reads_grey && !reads_colour && sources[0]->deep_format()) {
      frames.floats = engine.allocate<Image<float>>(io::floats_shape(*sources[0]));
      io::copy_floats(*sources[0], stored(*sources[0]), range_for(*sources[0]), frames);
      return frames;
    }
    if (reads_grey) frames.grey = engine.allocate<GreySet>(shape);
    if (reads_colour) frames.colour = engine.allocate<ColourSet>(shape);
    for (const auto& source : sources) std::ignore = range_for(*source);  // Either may widen it for both.
    // One core copies a large frame more slowly than a GPU processes it.
    constexpr int pixels_per_thread = 1 << 18;
    engine.execute([&] {
      for (int i = 0; i < shape.count(); ++i) {
        const auto& source = static_cast<const io::TensorSource&>(*sources[i]);
        const io::ValueRange range = range_for(source);
        parallel_for(source.size().height, pieces(pixels_per_thread, source.size().width),
                     [&](int begin, int end) {
                       if (reads_grey) source.convert(0, {begin, end}, range, frames.grey.view()[i], {});
                       if (reads_colour) source.convert(0, {begin, end}, range, {}, frames.colour.view()[i]);
                     });
      }
    });
    return frames;
  }

  std::unique_ptr<Job> job;
  Job::About about;
  jobs::Run run;
  io::Sources first;  ///< Only their names and sizes outlast the first `push`.
  ImageSetShape shape;
  std::optional<jobs::Runner> runner;
  std::optional<JobResult> result;
  std::int64_t next = 0, frames_done = 0;
  bool has_finished = false;
  std::map<std::int64_t, io::ValueRange> ranges;  ///< Of the deep frames in flight.
};

JobProcessor::JobProcessor(const std::string& job, const JobOptions& options) {
  if (jobs::find_job(job).about.handed_images.size() == 0)
    throw UsageError(job + " looks through all of its inputs, so it cannot be handed one frame at a time");
  parts_ = std::make_unique<Parts>(prepare_call(job, options, CallKind::processor), options);
}
JobProcessor::JobProcessor(JobProcessor&& other) noexcept = default;
JobProcessor& JobProcessor::operator=(JobProcessor&& other) noexcept = default;
JobProcessor::~JobProcessor() = default;

void JobProcessor::scale_to(const std::vector<Tensor>& images, bool is_whole_clip) {
  io::Sources sources;
  for (const Tensor& image : images)
    sources.push_back(
        std::make_unique<io::TensorSource>(io::tensor_name("image"), image, parts_->run.options.fps));
  parts_->scale_to(sources, is_whole_clip);
}

void JobProcessor::push(const std::vector<Tensor>& images) {
  if (parts_->has_finished) throw UsageError("the job has finished, and takes no more frames");
  const io::Sources sources = parts_->open(images);
  if (!parts_->runner) parts_->start(images);
  parts_->require_like_first(sources);
  // A job on single images has no clip to keep one scale for.
  const io::FrameRange range_of_job = parts_->runner->definition().range;
  const bool stands_alone = range_of_job.end - range_of_job.begin == 1;
  if (stands_alone || !parts_->run.inputs.deep_scale().range()) parts_->scale_to(sources, stands_alone);
  parts_->runner->graph_driver().push(parts_->copy(sources));
  if (const auto range = parts_->run.inputs.deep_scale().range())
    parts_->ranges.emplace(parts_->next, *range);
  ++parts_->next;
  parts_->pass_on();
}

bool JobProcessor::is_due() const { return parts_->runner && parts_->runner->graph_driver().is_due(); }

std::optional<JobResult> JobProcessor::pop() {
  if (const auto frame = parts_->runner ? parts_->runner->graph_driver().pop() : std::nullopt) {
    parts_->runner->write(*frame);
    ++parts_->frames_done;
    if (const auto range = parts_->ranges.extract(frame->images.index))
      parts_->result->values["value_range"] =
          jobs::rows_tensor(std::array{range.mapped().black, range.mapped().white});
  }
  parts_->pass_on();
  return std::exchange(parts_->result, std::nullopt);
}

void JobProcessor::finish() {
  while (pop()) {
  }
  if (parts_->runner) parts_->runner->finish_writing();
  if (!std::exchange(parts_->has_finished, true) && parts_->frames_done > 0)
    parts_->run.publish(*parts_->job, parts_->frames_done);
  parts_->pass_on();
}

}  // namespace marey
