#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "engine/calls/routine.hpp"
#include "engine/filter/chain.hpp"
#include "engine/io/image_files.hpp"
#include "engine/io/opencv_views.hpp"
#include "engine/jobs/footage_files.hpp"
#include "engine/jobs/motion_parameters.hpp"
#include "engine/play/layers.hpp"

namespace marey {
namespace {

/// One image, a video or a folder of images, by the name's ending.
class Pictures {
 public:
  Pictures(JobRun& run, const Path& path, Size size, double frame_rate) {
    if (ending_of(path).empty() || std::filesystem::is_directory(path)) {
      folder_ = &run.create<FrameFolderOutput>(path);
    } else if (has_image_ending(path)) {
      image_ = &run.create<TextOutput>(path);
    } else if (has_video_ending(path)) {
      video_ = &run.create<VideoOutput>(path, size, frame_rate);
    } else {
      throw UsageError(
          path.string() +
          ": name an image such as .png, a video (.mp4, .mov or .mkv), or a folder, whose name may end in /");
    }
  }

  [[nodiscard]] bool holds_one() const { return image_ != nullptr; }

  void write(const Frames& frames, const cv::Mat& picture) {
    if (folder_ != nullptr)
      folder_->write(frames.index, ".png", encode_image(folder_->path() / "frame.png", picture));
    if (image_ != nullptr) image_->write(encode_image(image_->path(), picture));
    if (video_ == nullptr) return;
    if (picture.channels() == 1) {
      colour_.create(picture.rows + pieces(block_slack, picture.cols), picture.cols, CV_8UC3);
      cv::cvtColor(picture, colour_.rowRange(0, picture.rows), cv::COLOR_GRAY2BGR);
    }
    video_->write(as_view<Bgr>(picture.channels() == 1 ? colour_.rowRange(0, picture.rows) : picture),
                  frames.time_s);
  }

 private:
  FrameFolderOutput* folder_ = nullptr;
  TextOutput* image_ = nullptr;
  VideoOutput* video_ = nullptr;
  cv::Mat colour_;
};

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
    const Sources sources = run.open_stream(input_);
    FrameSource& source = *sources.front();
    Graph graph;
    const AnyImage image = add_to(graph, run, source).back();
    const auto id_of = [](const ValueId& value) { return value; };

    Pictures pictures(run, out_, size_of(image), source.frame_rate());
    if (pictures.holds_one() && run.range().end - run.range().begin > 1 && source.expected_frames() != 1)
      throw UsageError(
          out_ + ": an image holds one frame; name a folder or a video, or choose one as in --frames 0:1");
    if (pictures.holds_one()) run.limit_to_one_frame();
    auto* csv = histogram_.empty() ? nullptr
                                   : &run.create<TextOutput>(file_or_within(histogram_, "histogram.csv"),
                                                             "frame,time_s,level,count\n");
    const auto counts = add_histogram(graph, image);
    std::vector wanted{std::visit(id_of, image)};
    if (csv != nullptr) wanted.push_back(counts);
    Pipeline& pipeline = run.compile(graph, wanted);

    run.stream(
        sources, source.has_colour() ? Reading::colour : Reading::grey,
        [&](const Frames& frames) { return submit(pipeline, frames, source); },
        [&](const Frames& frames, const Pending& result) {
          pictures.write(frames,
                         std::visit([&](const auto& value) { return as_mat(result.get(value)); }, image));
          for (int level = 0; csv != nullptr && level < grey_levels; ++level)
            csv->write(fmt::format("{},{:.6f},{},{}\n", frames.index, frames.time_s, level,
                                   result.get(counts)[level]));
        });
  }

  Sources open_for_routine(JobRun& run) override { return run.open_stream(input_); }

  Routine routine(JobRun& run, const Sources& sources) override {
    Routine routine{.reading = sources[0]->has_colour() ? Reading::colour : Reading::grey};
    const AnyImage image = add_to(routine.graph, run, *sources[0]).back();
    routine.outputs = {std::visit([](const ValueId& value) { return value; }, image)};
    routine.read = [=](const Frames& /*frames*/, const Pending& result) {
      if (const auto* grey = std::get_if<Value<GreyImage>>(&image))
        return NamedTensors{{"image", image_tensor<std::uint8_t>(result, *grey)}};
      const auto rgb = std::make_shared<cv::Mat>();
      cv::cvtColor(as_mat(result.get(std::get<Value<ColourImage>>(image))), *rgb, cv::COLOR_BGR2RGB);
      return NamedTensors{{"image", Tensor::of<std::uint8_t>(rgb->data, {rgb->rows, rgb->cols, 3}, rgb)}};
    };
    return routine;
  }

  std::unique_ptr<Take> take(JobRun& run) override {
    return make_graph_take(run, run.open_stream(input_), [this, &run](const Sources& sources) {
      const FrameSource& source = *sources.front();
      Recipe recipe{.usual_out = source.expected_frames() == 1 ? "filtered.png" : "filtered.mp4"};
      const std::vector<AnyImage> images = add_to(recipe.graph, run, source);
      for (std::size_t i = 0; i < images.size(); ++i) {
        const LayerInfo info = i + 1 == images.size() ? LayerInfo{"result", "after all steps", true}
                                                      : LayerInfo{fmt::format("step {}", i + 1),
                                                                  "after the steps up to this one"};
        const auto kind =
            std::holds_alternative<Value<GreyImage>>(images[i]) ? Raster::Kind::grey : Raster::Kind::colour;
        recipe.layers.push_back(std::visit(
            [&](const auto& image) { return image_layer(info, kind, image, Raster::Spread::apart); },
            images[i]));
      }
      recipe.submit = [&source](Pipeline& pipeline, const Frames& frames) {
        return submit(pipeline, frames, source);
      };
      return recipe;
    });
  }

 private:
  /// The image after each step that changes it; the last is the result.
  std::vector<AnyImage> add_to(Graph& graph, JobRun& run, const FrameSource& source) const {
    Chain chain{source.has_colour() ? AnyImage(graph.input<ColourImage>("frame", source.size()))
                                    : AnyImage(graph.input<GreyImage>("frame", source.size()))};
    if (!lens_.rig.empty()) chain.camera = camera_of(run, lens_, source);
    std::vector<AnyImage> images;
    const auto number = [&] {
      return std::visit([](const ValueId& value) { return value.index; }, chain.image);
    };
    for (const std::string& step : steps_) {
      const int before = number();
      add_step(graph, chain, step);
      if (number() != before) images.push_back(chain.image);
    }
    if (!images.empty()) return images;
    add_step(graph, chain, "resize:1");  // An input is no result.
    return {chain.image};
  }

  static Pending submit(Pipeline& pipeline, const Frames& frames, const FrameSource& source) {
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
