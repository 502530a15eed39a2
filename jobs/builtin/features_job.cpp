#include <fmt/format.h>

#include "io/image_files.hpp"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/types/features.hpp"
#include "marey/parallel.hpp"

namespace marey::jobs {
namespace {

/// Images that may differ in size and in range. Decoding takes longer than a GPU takes, so each thread has
/// one.
class ImageReader final : public io::FrameReader {
 public:
  ImageReader(const Definition& job, std::vector<Path> images, io::FrameRange range)
      : run_(job.run),
        with_colour_(job.reads_colour),
        images_(std::move(images)),
        left_(range),
        at_once_(job.is_viewed() ? 1 : run_.engine().threads()) {}

  static std::unique_ptr<io::FrameSource> open(Run& run, const Path& image) {
    io::SourceOptions options = run.inputs.source_options();
    if (!options.scale->is_given()) options.scale = nullptr;
    return io::open_source(image, options);
  }

  std::optional<io::Frames> next() override {
    if (decoded_.empty()) decode_more();
    if (decoded_.empty()) return std::nullopt;
    auto oldest = std::move(decoded_.front());
    decoded_.pop_front();
    return oldest.get();  // A failure waits until the images before it are written.
  }

 private:
  void decode_more() {
    std::vector<std::packaged_task<io::Frames()>> tasks;
    for (; left_.begin < left_.end && std::ssize(tasks) < at_once_; ++left_.begin)
      decoded_.push_back(
          tasks.emplace_back([this, frame = left_.begin] { return decode(frame); }).get_future());
    const double begin_us = trace_clock_us();
    run_.engine().execute([&] {
      parallel_for(static_cast<int>(tasks.size()), 1, [&](int begin, int end) {
        for (int i = begin; i < end; ++i) tasks[i]();
      });
    });
    if (const auto& observer = run_.engine().options().observer; observer && !tasks.empty())
      observer->record({"decode", Activity::host, "reader 0", left_.begin - std::ssize(tasks), begin_us,
                        trace_clock_us(), 0, Span::Kind::decoding});
  }

  io::Frames decode(std::int64_t frame) {
    const auto source = open(run_, images_[frame]);
    const ImageSetShape shape({source->size()});
    io::Frames frames{.index = frame, .grey = run_.engine().allocate<GreySet>(shape)};
    if (with_colour_) frames.colour = run_.engine().allocate<ColourSet>(shape);
    source->read(frames.grey.view()[0], with_colour_ ? frames.colour.view()[0] : ImageView<Bgr>{});
    return frames;
  }

  Run& run_;
  bool with_colour_;
  std::vector<Path> images_;
  io::FrameRange left_;
  int at_once_;
  std::deque<std::future<io::Frames>> decoded_;
};

class FeaturesJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {
        .name = "features",
        .summary = "Find the SIFT features of an image or a folder, for COLMAP",
        .example =
            "marey features photo.jpg --out photo.jpg.txt\n  marey features images --descriptor root --out "
            "features",
        .has_overlay = false};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{
        file("image", input_, operand, "IMAGE",
             "an image, a folder of images, a quoted glob, or a video for one of its frames"),
        out(out_, "F.txt", "or a folder, which gets NAME.txt for each image"),
        number("max-features", options_.most, 0, max_matched_features, "",
               "keep only the strongest; 0 keeps all")};
    return joined({own, parameters_of(options_)});
  }

 private:
  /// The graph takes one size of image, and has room for so many features.
  struct Capacities {
    Size size;
    int features;
    std::map<std::pair<int, int>, int> grown{};  ///< By size, where the first guess was too small.
    Value<ScaleSpace> space{};
  };

  [[nodiscard]] int capacity_for(Size size, const Capacities& known) const {
    if (options_.most > 0) return options_.most;
    const auto grown = known.grown.find({size.width, size.height});
    return grown != known.grown.end() ? grown->second
                                      : std::min(static_cast<int>(size.area() / 64) + 1024, max_features);
  }

  FeatureValues add_to(Graph& graph, const Value<GreyImage>& image, const Path& name,
                       Capacities& known) const {
    require_size_for_sift(name, image.shape, options_);
    SiftOptions options = options_;
    options.most = known.features = capacity_for(known.size = image.shape, known);
    const FeatureValues values = add_features(graph, image, options);
    known.space = values.space;
    return values;
  }

  /// Gives the images that are read; a video or a stack stands alone in the list.
  std::vector<Path> open(Definition& job) const {
    job.run.inputs.ignores_exif = job.run.options.destination == Destination::files;  // They are for COLMAP.
    std::vector<Path> images = job.handed != nullptr ? std::vector<Path>() : io::find_images(input_);
    for (const Path& image : images) job.run.files.protect(image);
    if (images.size() < 2 || job.run.options.destination == Destination::memory) {
      job.run.inputs.reads_one_frame = true;
      job.open({input_});
      job.limit_to_one_result();
      images = {images.empty() ? job.lead->name() : images.front()};
    } else {
      if (job.range.begin >= std::ssize(images))
        throw io::file_error(input_, fmt::format("it ends before frame {}", job.range.begin));
      job.range.end = std::min(job.range.end, std::ssize(images));
      job.hooks.open_reader = [&job, images](io::FrameRange range) {
        return std::make_unique<ImageReader>(job, images, range);
      };
    }
    job.rate = 2;
    job.usual_out = images.size() == 1 ? images[0].filename().string() + ".txt" : "features";
    if (const auto count = job.range.end - job.range.begin; count < 3 && job.handed == nullptr)
      job.run.expect_work(3e6 * static_cast<double>(count));
    return images;
  }

  void define_builtin(Definition& job) override {
    const auto name_of = [images = open(job)](std::int64_t frame) {
      return images[std::min(frame, std::ssize(images) - 1)];
    };
    const Path first = name_of(job.range.begin);
    const Size size = job.lead != nullptr ? job.lead->size() : ImageReader::open(job.run, first)->size();
    const auto known = std::make_shared<Capacities>();
    job.reads_grey = true;
    const FeatureValues values =
        add_to(job, job.bind_input<GreyImage>("image", size, std::mem_fn(&io::Frames::first)), first, *known);

    job.add_output("scale space", scale_space_type(values.space, &Frame::attached<Value<ScaleSpace>>),
                   inner_layer("the image under ever more blur, halved with each octave"));
    job.add_output("features", features_type(values, name_of),
                   {.files = {out_}, .help = "each with its size and direction"});

    job.hooks.prepare = [=, this](io::Frames& frames) {
      const Size own = frames.first().shape;
      std::optional<Graph> graph;
      if (own != known->size || capacity_for(own, *known) != known->features) {
        const auto image = graph.emplace().input<GreyImage>("image", own);
        add_to(*graph, image, name_of(frames.index), *known);
      }
      frames.attachment = known->space;
      return graph;
    };

    // With no limit, the graph gets more room until all features fit.
    const bool sums_up = job.run.options.destination == Destination::files;
    const auto totals = std::make_shared<std::pair<double, std::vector<std::string>>>();
    job.hooks.check_needs = {values.keypoints};
    job.hooks.check = [=, this](Frame& frame) {
      const auto keypoints = frame.get(values.keypoints);
      const Size own = frame.images.first().shape;
      if (const int capacity = capacity_for(own, *known);
          keypoints.overflowed() && options_.most == 0 && capacity < max_features) {
        known->grown[{own.width, own.height}] = std::min(4 * capacity, max_features);
        return false;
      }
      totals->first += keypoints.size();
      if (keypoints.overflowed() && sums_up) totals->second.push_back(name_of(frame.images.index));
      return true;
    };
    if (sums_up)
      job.hooks.after_last = [=, this, &run = job.run] { sum_up(run, totals->first, totals->second); };
  }

  void sum_up(Run& run, double features, const std::vector<std::string>& cut) const {
    run.add_figure("features", features);
    run.add_figure("overflowed_images", static_cast<double>(cut.size()));
    if (features > 0) run.listener.note(fmt::format("{:.0f} features", features));
    if (features == 0) run.listener.warn("0 features; for a dark or faint image, lower --contrast");
    if (cut.empty()) return;
    run.listener.warn(fmt::format("{} had more features than the limit of {}; the strongest were kept",
                                  cut.size() == 1 ? cut[0] : fmt::format("{} images", cut.size()),
                                  options_.most > 0 ? options_.most : max_features));
  }

  std::string input_;
  std::string out_;
  SiftOptions options_{.most = 0};
};

}  // namespace

std::unique_ptr<Job> make_features_job() { return std::make_unique<FeaturesJob>(); }

}  // namespace marey::jobs
