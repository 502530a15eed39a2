#include <fmt/format.h>

#include "io/image_files.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/feature_layers.hpp"
#include "jobs/rasters.hpp"
#include "jobs/still_take.hpp"
#include "jobs/vision_parameters.hpp"
#include "marey/parallel.hpp"

namespace marey {
namespace {

int first_room(int limit, Size image) {
  return limit > 0 ? limit : std::min(static_cast<int>(image.area() / 64) + 1024, max_features);
}

/// False if there can be no more.
bool make_more_room(int& room) {
  return std::exchange(room, std::min(4 * room, max_features)) < max_features;
}

/// Takes images of any size. With no limit, it makes room until all features fit.
class FeatureFinder {
 public:
  using Compile = std::function<Pipeline&(const Graph&, const FeatureValues&)>;
  struct Found {
    FeatureValues values;
    Pending result;

    [[nodiscard]] Keypoints::ConstView keypoints() const { return result.get(values.keypoints); }
  };

  FeatureFinder(SiftOptions options, Compile compile)
      : options_(options), limit_(options.most), compile_(std::move(compile)) {}

  Found find(const Path& name, GreyImage::ConstView image) {
    if (pipeline_ == nullptr || image.size != values_.space.shape.image) {
      require_size_for_sift(name, image.size, options_);
      options_.most = first_room(limit_, image.size);
      build(image.size);
    }
    for (;;) {
      const Found found{values_, pipeline_->submit(image)};
      if (limit_ > 0 || !found.keypoints().overflowed() || !make_more_room(options_.most)) return found;
      build(image.size);
    }
  }

 private:
  void build(Size size) {
    Graph graph;
    values_ = add_features(graph, graph.input<GreyImage>("image", size), options_);
    pipeline_ = nullptr;
    pipeline_ = &compile_(graph, values_);
  }

  SiftOptions options_;
  int limit_;
  Compile compile_;
  FeatureValues values_;
  Pipeline* pipeline_ = nullptr;
};

class FeaturesJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"features", "Find the SIFT features of an image or a folder, for COLMAP",
            "marey features photo.jpg --out photo.jpg.txt\n  marey features images --descriptor root --out "
            "features"};
  }

  Parameters parameters() override {
    Parameters table{file("image", input_, Parameter::Role::operand, "IMAGE",
                          "an image, a folder of images, a quoted glob, or a video for one of its frames"),
                     output("out", out_, Parameter::Role::required_file, "F.txt",
                            "or a folder, which gets NAME.txt for each image"),
                     number("max-features", options_.most, 0, max_matched_features, "",
                            "keep only the strongest; 0 keeps all")};
    append(table, options_);
    return table;
  }

  void run(JobRun& run) override {
    refuse_overlay(run, "features");
    run.ignore_exif();  // The files are for COLMAP.
    const std::vector<Path> images = list_images(run);
    const io::FrameRange range = range_of(run, images);
    const auto path_for = [&](const Path& image) {
      return file_or_within(out_, image.filename().string() + ".txt");
    };
    if (range.end - range.begin > 1 && path_for(images[0]) == Path(out_))
      throw UsageError(out_ + ": one file holds one image's features; name a folder");
    if (range.end - range.begin < 3) run.expect_work(3e6 * static_cast<double>(range.end - range.begin));
    const Engine& engine = run.engine();
    FeatureFinder finder(options_, [&](const Graph& graph, const FeatureValues& values) -> Pipeline& {
      return run.compile(graph, {values.keypoints, values.descriptors});
    });

    // Decoding and printing take longer than a GPU does, so each thread has an image.
    double features = 0;
    std::vector<std::string> cut;
    for (std::int64_t first = range.begin; first < range.end; first += engine.threads()) {
      const int count = static_cast<int>(std::min<std::int64_t>(engine.threads(), range.end - first));
      std::vector<Item> batch(count);
      const auto for_each = [&](int until, const auto& work) {
        engine.execute([&] {
          parallel_for(until, 1, [&](int begin, int end) {
            for (int i = begin; i < end; ++i) work(batch[i], first + i);
          });
        });
      };
      for_each(count, [&](Item& item, std::int64_t frame) {
        item.attempt([&] { item.grey = read(run, images, frame, false).grey; });
      });
      int good = 0;
      for (; good < count && !batch[good].error; ++good) {
        Item& item = batch[good];
        item.attempt([&] {
          run.stop_if_asked();
          item.found = finder.find(name_of(images, first + good), item.grey.view()[0]);
        });
        if (item.error) break;
      }
      for_each(good, [](Item& item, std::int64_t /*frame*/) {
        item.text = features_as_colmap(item.found->keypoints(),
                                       item.found->result.get(item.found->values.descriptors));
      });
      for (int i = 0; i < good; ++i) {
        const Path& image = name_of(images, first + i);
        run.create<io::TextOutput>(path_for(image), batch[i].text).close();
        features += batch[i].found->keypoints().size();
        if (batch[i].found->keypoints().overflowed()) cut.push_back(image);
        run.finish_one_of(range.end - range.begin);
      }
      if (good < count) std::rethrow_exception(batch[good].error);
    }

    run.add_figure("features", features);
    run.add_figure("overflowed_images", static_cast<double>(cut.size()));
    features > 0 ? run.note(fmt::format("{:.0f} features", features))
                 : run.warn("0 features; for a dark or faint image, lower --contrast");
    if (!cut.empty()) {
      run.warn(fmt::format("{} had more features than the limit of {}; the strongest were kept",
                           cut.size() == 1 ? cut[0] : fmt::format("{} images", cut.size()),
                           options_.most > 0 ? options_.most : max_features));
    }
  }

  io::Sources open_for_routine(JobRun& run) override { return run.open_stream(input_); }

  Routine routine(JobRun& /*run*/, const io::Sources& sources) override {
    const Size size = sources[0]->size();
    require_size_for_sift(sources[0]->name(), size, options_);
    SiftOptions options = options_;
    options.most = room_ = std::max(room_, first_room(options_.most, size));
    Routine routine{.has_one_frame = true};
    const FeatureValues values =
        add_features(routine.graph, routine.graph.input<GreyImage>("image", size), options);
    routine.outputs = {values.keypoints, values.descriptors};
    routine.outgrows = [=, this](const Pending& result) {
      return options_.most == 0 && result.get(values.keypoints).overflowed() && make_more_room(room_);
    };
    routine.read = [=](const io::Frames& /*frames*/, const Pending& result) {
      const auto keypoints = result.get(values.keypoints);
      const auto* bins = reinterpret_cast<const std::uint8_t*>(result.get(values.descriptors).begin());
      return NamedTensors{{"points", points_tensor(keypoints)},
                          {"scales", rows_tensor(keypoints, &Keypoint::scale)},
                          {"angles", rows_tensor(keypoints, &Keypoint::angle)},
                          {"descriptors", Tensor::of(bins, {keypoints.size(), descriptor_length},
                                                     std::make_shared<Pending>(result))},
                          {"overflowed", number_tensor(keypoints.overflowed() ? 1 : 0)}};
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return std::make_unique<StillTake>([this, &run, images = list_images(run)](const LayerChoices& choices) {
      const auto layers_of = [](const FeatureValues& values) {
        return std::vector{scale_space_layer(values.space), keypoints_layer({values.keypoints}, true)};
      };
      SessionInfo outline{range_of(run, images), 2};
      outline.usual_out = images.size() == 1 ? images[0].filename().string() + ".txt" : "features";
      for (const LayerRecipe& layer : layers_of({})) outline.layers.push_back(layer.info);
      outline.choose(choices);

      const auto pipeline = std::make_shared<std::optional<Pipeline>>();
      const auto finder = std::make_shared<FeatureFinder>(
          options_, [=, &run](const Graph& graph, const FeatureValues& values) -> Pipeline& {
            std::vector<ValueId> outputs{values.keypoints};
            if (outline.shows("scale space")) outputs.push_back(values.space);
            pipeline->reset();
            return pipeline->emplace(run.engine().compile(graph, outputs));
          });
      const auto compute = [=, &run](std::int64_t frame) {
        const io::Frames read_frames = read(run, images, frame, true);
        const auto found = finder->find(name_of(images, frame), read_frames.grey.view()[0]);
        FrameResult still{frame, 0, raster_of(read_frames.colour)};
        for (const LayerRecipe& layer : layers_of(found.values)) {
          if (outline.shows(layer.info.name)) still.add(layer.info.name, layer.read(found.result, nullptr));
        }
        return still;
      };
      return StillRecipe{outline, compute,
                         [=] { return *pipeline ? (*pipeline)->report() : PipelineReport(); }};
    });
  }

 private:
  /// A failure is held back until the images before it are written.
  struct Item {
    Buffer<GreySet> grey;
    std::optional<FeatureFinder::Found> found;
    std::string text;
    std::exception_ptr error;

    void attempt(const std::function<void()>& work) {
      try {
        work();
      } catch (const std::exception&) {
        error = std::current_exception();
      }
    }
  };

  /// A video or a stack stands alone in the list.
  std::vector<Path> list_images(JobRun& run) const {
    std::vector<Path> images = io::find_images(input_);
    if (images.empty()) images = {input_};
    for (const Path& image : images) run.protect(image);
    return images;
  }

  [[nodiscard]] io::FrameRange range_of(const JobRun& run, const std::vector<Path>& images) const {
    const io::FrameRange asked = run.range();
    if (is_clip(images)) return {asked.begin, asked.begin + 1};
    if (asked.begin >= std::ssize(images))
      throw io::file_error(input_, fmt::format("it ends before frame {}", asked.begin));
    return {asked.begin, std::min(asked.end, std::ssize(images))};
  }

  static bool is_clip(const std::vector<Path>& images) {
    return images.size() == 1 && !io::is_one_image(images[0]);
  }

  static const Path& name_of(const std::vector<Path>& images, std::int64_t frame) {
    return images[std::min(frame, std::ssize(images) - 1)];
  }

  /// Each image is a source of its own, since those of one folder may differ in size and range.
  static io::Frames read(JobRun& run, const std::vector<Path>& images, std::int64_t frame, bool with_colour) {
    io::SourceOptions options = run.source_options();
    if (images.size() > 1 && !options.scale->is_given()) options.scale = nullptr;
    const auto source = io::open_source(name_of(images, frame), options);
    if (is_clip(images)) source->seek(frame);
    const ImageSetShape shape({source->size()});
    io::Frames frames{.grey = run.engine().allocate<GreySet>(shape)};
    if (with_colour) frames.colour = run.engine().allocate<ColourSet>(shape);
    if (!source->read(frames.grey.view()[0], with_colour ? frames.colour.view()[0] : ImageView<Bgr>{}))
      throw io::file_error(source->name(), fmt::format("it ends before frame {}", frame));
    if (source->was_lost()) throw io::file_error(source->name(), fmt::format("frame {} is damaged", frame));
    return frames;
  }

  std::string input_;
  std::string out_;
  SiftOptions options_{.most = 0};
  int room_ = 0;  ///< Of the routine.
};

}  // namespace

std::unique_ptr<Job> make_features_job() { return std::make_unique<FeaturesJob>(); }

}  // namespace marey
