#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "jobs/calls/routine.hpp"
#include "jobs/filter_pictures.hpp"
#include "jobs/footage_files.hpp"
#include "jobs/layers.hpp"
#include "jobs/motion_parameters.hpp"

namespace marey {
namespace {

Reading reading_for(const io::FrameSource& source) {
  return source.deep_format() ? Reading::floats : source.has_colour() ? Reading::colour : Reading::grey;
}

/// Grey or RGB.
Tensor picture_tensor(const cv::Mat& picture, const Pending& result) {
  const auto kept = std::make_shared<std::pair<cv::Mat, Pending>>(picture, result);
  cv::Mat& pixels = kept->first;
  // A tensor has no signed numbers of under 32 bits.
  if (pixels.depth() == CV_8S || pixels.depth() == CV_16S) picture.convertTo(pixels, CV_32S);
  std::vector<std::ptrdiff_t> shape{pixels.rows, pixels.cols};
  if (pixels.channels() == 3) {
    const cv::Mat bgr = std::exchange(pixels, cv::Mat(pixels.size(), pixels.type()));
    cv::mixChannels(bgr, pixels, {0, 2, 1, 1, 2, 0});
    shape.push_back(3);
  }
  switch (pixels.depth()) {
    case CV_8U:
      return Tensor::of(pixels.ptr<std::uint8_t>(), shape, kept);
    case CV_16U:
      return Tensor::of(pixels.ptr<std::uint16_t>(), shape, kept);
    case CV_32S:
      return Tensor::of(pixels.ptr<std::int32_t>(), shape, kept);
    case CV_32F:
      return Tensor::of(pixels.ptr<float>(), shape, kept);
    default:
      return Tensor::of(pixels.ptr<double>(), shape, kept);
  }
}

class FilterJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"filter", "Run an image or a video through a chain of filters",
            "marey filter clip.mp4 --apply grey gaussian:1.5 sobel threshold:60 --out edges.mp4"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    return {input_operand(input_),
            phrase("apply", steps_, required_file, "STEP...", "in order: " + describe_steps()),
            output("out", out_, required_file, "OUTPUT",
                   "an image, a video, or a folder for 000000.png and so on"),
            output("histogram", histogram_, optional_file, "F.csv",
                   "count the result's grey levels in each frame"),
            file("rig", lens_.rig, optional_file, "RIG...", "the calibration, for undistort"),
            phrase("cameras", lens_.cameras, optional_file, "NAME", "which of the rig's cameras this is")};
  }

  void run(JobRun& run) override {
    if (!run.options().overlay.empty())
      throw UsageError("filter draws no overlay; name the video with --out");
    const io::Sources sources = open(run);
    io::FrameSource& source = *sources.front();
    Graph graph;
    const Reading reading = reading_for(source);
    const Chain chain = add_to(graph, run, source, reading).back();
    const AnyImage& image = chain.image;
    const auto id_of = [](const ValueId& value) { return value; };

    PictureFiles pictures(run, out_, chain, source);
    if (pictures.holds_one() && run.range().end - run.range().begin > 1 && source.expected_frames() != 1)
      throw UsageError(
          out_ + ": an image holds one frame; name a folder or a video, or choose one as in --frames 0:1");
    if (pictures.holds_one()) run.limit_to_one_frame();
    auto* csv = histogram_.empty() ? nullptr
                                   : &run.create<io::TextOutput>(file_or_within(histogram_, "histogram.csv"),
                                                                 "frame,time_s,level,count\n");
    const auto counts = add_histogram(graph, image);
    std::vector wanted{std::visit(id_of, image)};
    if (csv != nullptr) wanted.push_back(counts);
    Pipeline& pipeline = run.compile(graph, wanted);

    run.stream(
        sources, reading, [&](const io::Frames& frames) { return submit(pipeline, frames, source, reading); },
        [&](const io::Frames& frames, const Pending& result) {
          pictures.write(frames, result);
          for (int level = 0; csv != nullptr && level < grey_levels; ++level)
            csv->write(fmt::format("{},{:.6f},{},{}\n", frames.index, frames.time_s, level,
                                   result.get(counts)[level]));
        });
  }

  io::Sources open_for_routine(JobRun& run) override { return open(run); }

  Routine routine(JobRun& run, const io::Sources& sources) override {
    Routine routine{.reading = reading_for(*sources[0])};
    const Chain chain = add_to(routine.graph, run, *sources[0], routine.reading).back();
    routine.outputs = {std::visit([](const ValueId& value) { return value; }, chain.image)};
    routine.read = [chain, format = sources[0]->deep_format()](const io::Frames& frames,
                                                               const Pending& result) {
      return NamedTensors{{"image", picture_tensor(picture_of(chain, frames, result, format), result)}};
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, open(run), [this, &run](const io::Sources& sources) {
      const io::FrameSource& source = *sources.front();
      Recipe recipe{.usual_out = source.expected_frames() == 1 ? "filtered.png" : "filtered.mp4"};
      const Reading reading = source.has_colour() ? Reading::colour : Reading::grey;  // A screen has 8 bits.
      const std::vector<Chain> images = add_to(recipe.graph, run, source, reading);
      for (std::size_t i = 0; i < images.size(); ++i) {
        const LayerInfo info = i + 1 == images.size() ? LayerInfo{"result", "after all steps", true}
                                                      : LayerInfo{fmt::format("step {}", i + 1),
                                                                  "after the steps up to this one"};
        constexpr auto apart = Raster::Spread::apart;
        const auto* grey = std::get_if<Value<GreyImage>>(&images[i].image);
        recipe.layers.push_back(grey != nullptr
                                    ? image_layer(info, Raster::Kind::grey, *grey, apart)
                                    : image_layer(info, Raster::Kind::colour,
                                                  std::get<Value<ColourImage>>(images[i].image), apart));
      }
      recipe.submit = [&source, reading](Pipeline& pipeline, const io::Frames& frames) {
        return submit(pipeline, frames, source, reading);
      };
      return recipe;
    });
  }

 private:
  io::Sources open(JobRun& run) const {
    if (!lens_.rig.empty()) open_rig(run, lens_);
    return run.open_stream(input_);
  }

  template <class Grey, class Colour>
  static AnyImage add_input(Graph& graph, const io::FrameSource& source) {
    return source.has_colour() ? AnyImage(graph.input<Image<Colour>>("frame", source.size()))
                               : AnyImage(graph.input<Image<Grey>>("frame", source.size()));
  }

  /// The chain after each step that changes its image; the last is the result.
  std::vector<Chain> add_to(Graph& graph, JobRun& run, const io::FrameSource& source, Reading reading) const {
    Chain chain{reading == Reading::floats ? add_input<float, FloatBgr>(graph, source)
                                           : add_input<std::uint8_t, Bgr>(graph, source)};
    if (!lens_.rig.empty()) chain.camera = camera_of(run, lens_, source);
    std::vector<Chain> images;
    const auto number = [&] {
      return std::visit([](const ValueId& value) { return value.index; }, chain.image);
    };
    for (const std::string& step : steps_) {
      const int before = number();
      add_step(graph, chain, step);
      if (number() != before) images.push_back(chain);
    }
    if (!images.empty()) return images;
    add_step(graph, chain, "resize:1");  // An input is no result.
    return {chain};
  }

  static Pending submit(Pipeline& pipeline, const io::Frames& frames, const io::FrameSource& source,
                        Reading reading) {
    if (reading == Reading::floats)
      return source.has_colour() ? pipeline.submit(frames.floats_in_colour())
                                 : pipeline.submit(frames.floats);
    return source.has_colour() ? pipeline.submit(frames.first_in_colour()) : pipeline.submit(frames.first());
  }

  std::string input_;
  std::vector<std::string> steps_;
  std::string out_;
  std::string histogram_;
  FootageFiles lens_;
};

}  // namespace

std::unique_ptr<Job> make_filter_job() { return std::make_unique<FilterJob>(); }

}  // namespace marey
