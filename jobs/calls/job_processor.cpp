#include <fmt/core.h>

#include <opencv2/core/mat.hpp>

#include "io/tensor_source.hpp"
#include "jobs/calls/call.hpp"
#include "jobs/calls/routine.hpp"
#include "marey/parallel.hpp"

namespace marey {

struct JobProcessor::Parts {
  Parts(std::pair<std::unique_ptr<Job>, RunOptions> call, const JobOptions& options)
      : owned_job(std::move(call.first)),
        job(dynamic_cast<RoutineJob*>(owned_job.get())),
        mailbox(options),
        run(std::move(call.second), mailbox) {}

  [[nodiscard]] io::Sources open(const std::vector<Tensor>& images) const {
    const int count = static_cast<int>(images.size());
    if (const Range counts = job->image_counts(); count < counts.begin || count >= counts.end)
      throw UsageError(fmt::format("{} does not take {} images at once", job->about().name, count));
    io::Sources opened;
    for (const Tensor& image : images) {
      const char* label = count == 1 ? "image" : opened.empty() ? "first image" : "second image";
      opened.push_back(std::make_unique<io::TensorSource>(io::tensor_name(label), image, run.options().fps));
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
    runner.emplace(*job, run, first);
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
      if (!run.deep_scale().is_given() && !meter->is_final()) meter->add(stored(*image));
    }
    if (meter)
      run.deep_scale().fit(images.front()->name(), *meter,
                           is_whole ? io::Coverage::whole : io::Coverage::start);
  }

  [[nodiscard]] io::ValueRange range_for(const io::FrameSource& image) const {
    if (!image.deep_format()) return {};
    io::DeepScale& scale = run.deep_scale();
    if (image.deep_format() == scale.format() || scale.is_given())
      return scale.is_fixed() ? *scale.range() : scale.follow(stored(image));
    io::RangeMeter meter(*image.deep_format());
    meter.add(stored(image));
    return meter.range();
  }

  io::Frames copy(const io::Sources& sources) {
    const Engine& engine = run.engine();
    io::Frames frames{next, static_cast<double>(next) / run.options().fps};
    const Reading reading = runner->routine().reading;
    if (reading == Reading::floats) {
      frames.floats = engine.allocate<Image<float>>(io::floats_shape(*sources[0]));
      io::copy_floats(*sources[0], stored(*sources[0]), range_for(*sources[0]), frames);
      return frames;
    }
    const bool is_grey = reading == Reading::grey;
    is_grey ? void(frames.grey = engine.allocate<GreySet>(shape))
            : void(frames.colour = engine.allocate<ColourSet>(shape));
    for (const auto& source : sources) std::ignore = range_for(*source);  // Either may widen it for both.
    // One core copies a large frame more slowly than a GPU processes it.
    constexpr int pixels_per_thread = 1 << 18;
    engine.execute([&] {
      for (int i = 0; i < shape.count(); ++i) {
        const auto& source = static_cast<const io::TensorSource&>(*sources[i]);
        const io::ValueRange range = range_for(source);
        parallel_for(source.size().height, pieces(pixels_per_thread, source.size().width),
                     [&](int begin, int end) {
                       is_grey ? source.convert(0, {begin, end}, range, frames.grey.view()[i], {})
                               : source.convert(0, {begin, end}, range, {}, frames.colour.view()[i]);
                     });
      }
    });
    return frames;
  }

  std::unique_ptr<Job> owned_job;
  RoutineJob* job;
  Mailbox mailbox;
  JobRun run;
  io::Sources first;  ///< Only their names and sizes outlast the first `push`.
  ImageSetShape shape;
  std::optional<RoutineRunner> runner;
  std::int64_t next = 0;
  std::map<std::int64_t, io::ValueRange> ranges;  ///< Of the deep frames in flight.
};

JobProcessor::JobProcessor(const std::string& job, const JobOptions& options) {
  if (dynamic_cast<const RoutineJob*>(find_job(job)().get()) == nullptr)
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
        std::make_unique<io::TensorSource>(io::tensor_name("image"), image, parts_->run.options().fps));
  parts_->scale_to(sources, is_whole_clip);
}

void JobProcessor::push(const std::vector<Tensor>& images) {
  const io::Sources sources = parts_->open(images);
  if (!parts_->runner) parts_->start(images);
  parts_->require_like_first(sources);
  // A job on single images has no clip to keep one scale for.
  const bool stands_alone = parts_->runner->routine().has_one_frame;
  if (stands_alone || !parts_->run.deep_scale().range()) parts_->scale_to(sources, stands_alone);
  parts_->runner->push(parts_->copy(sources));
  if (const auto range = parts_->run.deep_scale().range()) parts_->ranges.emplace(parts_->next, *range);
  ++parts_->next;
  parts_->mailbox.pass_on();
}

bool JobProcessor::is_due() const { return parts_->runner && parts_->runner->is_due(); }

std::optional<JobResult> JobProcessor::pop() {
  auto result = parts_->runner ? parts_->runner->pop() : std::nullopt;
  if (const auto range =
          result ? parts_->ranges.extract(result->frame) : decltype(parts_->ranges)::node_type())
    result->values["value_range"] = rows_tensor(std::array{range.mapped().black, range.mapped().white});
  parts_->mailbox.pass_on();
  return result;
}

}  // namespace marey
