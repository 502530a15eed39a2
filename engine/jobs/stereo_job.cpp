#include <fmt/core.h>

#include "engine/calls/routine.hpp"
#include "engine/depth/float_images.hpp"
#include "engine/io/image_files.hpp"
#include "engine/io/opencv_views.hpp"
#include "engine/jobs/pair_files.hpp"
#include "engine/jobs/vision_parameters.hpp"
#include "engine/play/layers.hpp"

namespace marey {
namespace {

class StereoJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"stereo", "Measure the disparity of a rectified pair of images or videos",
            "marey stereo left.png right.png --max-disparity 64 --out disparity.pfm"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    Parameters table{
        file("left", left_, operand, "LEFT", "an image, a video, a folder of images or a quoted glob"),
        file("right", right_, operand, "RIGHT", "the same from the other camera, with its rows in line"),
        output("out", out_, required_file, "F.pfm",
               "the left image's disparity; a folder for several frames"),
        output("confidence", confidence_, optional_file, "F.png",
               "0 where the disparity is filled in; or a folder"),
        number("max-disparity", options_.most_disparity, 0, most_volume_levels - 1, "px",
               "of the nearest things"),
        number("min-disparity", options_.least_disparity, -512, 512, "px", "of the farthest"),
        for_output(number("min-confirmed", least_confirmed_, 0, 1, "",
                          "the share of texture to find again, or the images are no pair")),
        choice("cost", options_.cost, {"census", "sad", "ncc"},
               "census with grey level and gradient, absolute differences, or normalised correlation"),
        number("window", options_.window, 0, 15, "px",
               "its side, rounded up to odd; 0 suits the cost and the aggregation")};
    for (const Parameter& row : volume_parameters(options_.aggregation, options_.step_penalty,
                                                  options_.jump_penalty, options_.memory_mb))
      table.push_back(row);
    return table;
  }

  void run(JobRun& run) override {
    refuse_overlay(run, "stereo");
    const Sources sources = open(run);
    Graph graph;
    const StereoValues values = add_to(graph, sources);
    const FrameRange range = frames_of(*sources[0], run.range());
    const bool is_one_pair = range.end - range.begin <= 1;
    run.expect_work(static_cast<double>(range.end - range.begin) *
                    static_cast<double>(sources[0]->size().area()) *
                    (options_.most_disparity - options_.least_disparity) / 40);
    const auto files_at = [&](const std::string& out, const std::string& ending) {
      if (!names_folder(out) && !is_one_pair)
        throw UsageError(out +
                         ": one file holds one pair; name a folder, or choose one frame as in --frames 0:1");
      if (!names_folder(out) && !ending_of(out).empty() && ending_of(out) != ending)
        throw UsageError(fmt::format("{}: this must be a {} file or a folder", out, ending));
      return PairFiles(run, out, ending, names_folder(out));
    };
    const PairFiles disparities = files_at(out_, ".pfm");
    const auto confidences =
        confidence_.empty() ? std::nullopt : std::optional(files_at(confidence_, ".png"));
    Pipeline& pipeline =
        run.compile(graph, confidences ? std::vector<ValueId>{values.disparity, values.confidence}
                                       : std::vector<ValueId>{values.disparity});

    int matched = 0, unmatched = 0;
    run.stream(
        sources, Reading::grey, [&](const Frames& frames) { return submit(pipeline, frames); },
        [&](const Frames& frames, const Pending& result) {
          const auto disparity = result.get(values.disparity);
          const double share = confirmed_share(frames.grey.view()[0], frames.grey.view()[1], disparity);
          if (share < least_confirmed_) {
            if (is_one_pair) throw Error(describe_mismatch());
            if (++unmatched == 1)
              run.warn(fmt::format("frame {} is left out: {}", frames.index, describe_mismatch()));
            return;
          }
          if (++matched == 1) {
            run.add_figure("confirmed_share", share);
            if (share < 0.6)
              run.warn(
                  fmt::format("only {:.0f}% of the left image's texture is found again in the right; check "
                              "the rectification and the range of disparities",
                              100 * share));
          }
          disparities.write(frames.index, image_as_pfm(disparity));
          if (confidences)
            confidences->write(frames.index,
                               encode_image("confidence.png", as_mat(result.get(values.confidence))));
        });
    run.add_figure("unmatched_frames", unmatched);
    if (matched == 0) throw Error(describe_mismatch());
    if (unmatched > 1) run.warn(fmt::format("{} frames were left out in all", unmatched));
  }

  [[nodiscard]] Range image_counts() const override { return {2, 3}; }
  Sources open_for_routine(JobRun& run) override { return open(run); }

  Routine routine(JobRun& /*run*/, const Sources& sources) override {
    Routine routine;
    const StereoValues values = add_to(routine.graph, sources);
    routine.outputs = {values.disparity, values.confidence};
    routine.read = [=](const Frames& frames, const Pending& result) {
      const double share =
          confirmed_share(frames.grey.view()[0], frames.grey.view()[1], result.get(values.disparity));
      return NamedTensors{{"disparity", image_tensor<float>(result, values.disparity)},
                          {"confidence", image_tensor<std::uint8_t>(result, values.confidence)},
                          {"confirmed_share", number_tensor(share)}};
    };
    return routine;
  }

  std::unique_ptr<Take> take(JobRun& run) override {
    return make_graph_take(run, open(run), [this](const Sources& sources) {
      Recipe recipe{.usual_out = sources[0]->expected_frames() == 1 ? "disparity.pfm" : "disparity",
                    .submit = submit};
      const StereoValues values = add_to(recipe.graph, sources);
      constexpr auto apart = Raster::Spread::apart;
      recipe.layers = {image_layer({"disparity", "bright is near", true}, Raster::Kind::disparity,
                                   values.disparity, apart),
                       image_layer({"before the median", "checked and filled in"}, Raster::Kind::disparity,
                                   values.unsmoothed, apart),
                       image_layer({"confidence", "black where the disparity is filled in", true},
                                   Raster::Kind::grey, values.confidence, apart)};
      return recipe;
    });
  }

 private:
  static Pending submit(Pipeline& pipeline, const Frames& frames) {
    return pipeline.submit(frames.first(), frames.grey.view()[1]);
  }

  [[nodiscard]] std::string describe_mismatch() const {
    return fmt::format(
        "{} and {} have nothing in common along their rows at disparities from {} to {}; check that they "
        "are rectified, that the left one comes first, and --max-disparity",
        left_, right_, options_.least_disparity, options_.most_disparity);
  }

  Sources open(JobRun& run) const { return run.open({left_, right_}); }

  StereoValues add_to(Graph& graph, const Sources& sources) const {
    require_one_size(sources, "; a rectified pair has one size");
    const int span = options_.most_disparity - options_.least_disparity;
    if (span < 0 || span >= most_volume_levels) {
      throw UsageError(
          fmt::format("max-disparity must be from 0 to {} above min-disparity", most_volume_levels - 1));
    }
    const auto left = graph.input<GreyImage>("left", sources[0]->size());
    return add_stereo(graph, left, graph.input<GreyImage>("right", left.shape), options_);
  }

  std::string left_, right_;
  std::string out_, confidence_;
  StereoOptions options_;
  double least_confirmed_ = 0.25;
};

}  // namespace

std::unique_ptr<Job> make_stereo_job() { return std::make_unique<StereoJob>(); }

}  // namespace marey
