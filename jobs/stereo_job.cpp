#include <fmt/core.h>

#include "engine/limits.hpp"
#include "engine/opencv_views.hpp"
#include "io/float_images.hpp"
#include "io/image_files.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/layers.hpp"
#include "jobs/pair_files.hpp"
#include "jobs/stereo_clip.hpp"
#include "jobs/vision_parameters.hpp"

namespace marey {
namespace {

class StereoJob final : public RoutineJob {
 public:
  [[nodiscard]] About about() const override {
    return {"stereo", "Measure the disparity of a rectified pair of images or videos",
            "marey stereo left.png right.png --out disparity.pfm"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    StereoOptions& matching = settings_.matching;
    Parameters table{
        file("left", left_, operand, "LEFT", "an image, a video, a folder of images or a quoted glob"),
        file("right", right_, operand, "RIGHT", "the same from the other camera, with its rows in line"),
        output("out", out_, required_file, "F.pfm",
               "the left image's disparity; a folder for several frames"),
        output("confidence", confidence_, optional_file, "F.png",
               "0 where the disparity is filled in; or a folder"),
        number_or_auto("max-disparity", settings_.max_disparity, -max_volume_levels, 2 * max_volume_levels,
                       matching.max_disparity, "px", "of the nearest things"),
        number_or_auto("min-disparity", settings_.min_disparity, -max_volume_levels, 2 * max_volume_levels,
                       matching.min_disparity, "px", "of the farthest"),
        choice("row-offset", settings_.rows, {"correct", "keep"},
               "of a right image that is a little out of line with the left"),
        for_output(number("min-confirmed", min_confirmed_, 0, 1, "",
                          "the share of texture to find again, or the images are no pair")),
        choice("cost", matching.cost, {"census", "sad", "ncc"},
               "census with grey level and gradient, absolute differences, or normalised correlation"),
        number("window", matching.window, 0, 15, "px",
               "its side, rounded up to odd; 0 suits the cost and the aggregation")};
    for (const Parameter& row : volume_parameters(matching.aggregation, matching.step_penalty,
                                                  matching.jump_penalty, matching.memory_mb))
      table.push_back(row);
    return table;
  }

  void run(JobRun& run) override {
    refuse_overlay(run, "stereo");
    const io::Sources sources = open(run);
    StereoClip clip(run, sources, settings_);
    Graph graph;
    const StereoValues values = clip.add_to(graph);
    const io::FrameRange range = frames_of(*sources[0], run.range());
    const bool is_one_pair = range.end - range.begin <= 1;
    run.expect_work(static_cast<double>(range.end - range.begin) *
                    static_cast<double>(sources[0]->size().area()) * clip.range().levels() / 40);
    const auto files_at = [&](const std::string& out, const std::string& ending) {
      if (!names_folder(out) && !is_one_pair)
        throw UsageError(out +
                         ": one file holds one pair; name a folder, or choose one frame as in --frames 0:1");
      if (!names_folder(out) && !io::ending_of(out).empty() && io::ending_of(out) != ending)
        throw UsageError(fmt::format("{}: this must be a {} file or a folder", out, ending));
      return PairFiles(run, out, ending, names_folder(out));
    };
    const PairFiles disparities = files_at(out_, ".pfm");
    const auto confidences =
        confidence_.empty() ? std::nullopt : std::optional(files_at(confidence_, ".png"));
    std::vector<ValueId> outputs{values.disparity};
    if (confidences) outputs.push_back(values.confidence);
    Pipeline* pipeline = &run.compile(graph, outputs);

    int matched = 0, unmatched = 0;
    std::string mismatch;
    run.stream(
        sources, Reading::grey,
        [&](const io::Frames& frames) {
          if (const auto refitted = clip.prepare(frames)) pipeline = &run.compile(*refitted, outputs);
          return clip.submit(*pipeline, frames);
        },
        [&](const io::Frames& frames, const Pending& result) {
          const auto disparity = result.get(values.disparity);
          const StereoClip::Outcome outcome = clip.finish(frames, disparity);
          if (!outcome.is_pair(min_confirmed_)) {
            mismatch = clip.describe_mismatch(outcome);
            if (is_one_pair) throw Error(mismatch);
            if (++unmatched == 1) run.warn(fmt::format("frame {} is left out: {}", frames.index, mismatch));
            return;
          }
          clip.add_to_report(outcome);
          settings_.min_disparity = clip.reported_range().min;
          settings_.max_disparity = clip.reported_range().max;
          clip.warn_if_doubtful(outcome);
          if (++matched == 1) run.add_figure("confirmed_share", outcome.confirmed_share);
          disparities.write(frames.index, io::image_as_pfm(disparity));
          if (confidences)
            confidences->write(frames.index,
                               io::encode_image("confidence.png", as_mat(result.get(values.confidence))));
        });
    run.add_figure("unmatched_frames", unmatched);
    if (matched == 0) throw Error(mismatch);
    if (unmatched > 1) run.warn(fmt::format("{} frames were left out in all", unmatched));
  }

  [[nodiscard]] Range image_counts() const override { return {2, 3}; }
  io::Sources open_for_routine(JobRun& run) override { return open(run); }

  Routine routine(JobRun& run, const io::Sources& sources) override {
    const auto clip = std::make_shared<StereoClip>(run, sources, settings_);
    Routine routine;
    const StereoValues values = clip->add_to(routine.graph);
    routine.outputs = {values.disparity, values.confidence};
    routine.refit = [clip](const io::Frames& frames) { return clip->prepare(frames); };
    routine.submit = [clip](Pipeline& pipeline, const io::Frames& frames) {
      return clip->submit(pipeline, frames);
    };
    routine.read = [=](const io::Frames& frames, const Pending& result) {
      const StereoClip::Outcome outcome = clip->finish(frames, result.get(values.disparity));
      if (outcome.is_pair()) clip->add_to_report(outcome);
      clip->warn_if_doubtful(outcome);
      return NamedTensors{{"disparity", image_tensor<float>(result, values.disparity)},
                          {"confidence", image_tensor<std::uint8_t>(result, values.confidence)},
                          {"confirmed_share", number_tensor(outcome.confirmed_share)},
                          {"min_disparity", number_tensor(outcome.range.min)},
                          {"max_disparity", number_tensor(outcome.range.max)},
                          {"row_offset", number_tensor(outcome.offset.shift)}};
    };
    return routine;
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    return make_graph_take(run, open(run), [this, &run](const io::Sources& sources) {
      const auto clip = std::make_shared<StereoClip>(run, sources, settings_);
      Recipe recipe{.usual_out = sources[0]->expected_frames() == 1 ? "disparity.pfm" : "disparity"};
      const StereoValues values = clip->add_to(recipe.graph);
      recipe.refit = [clip](const io::Frames& frames) { return clip->prepare(frames); };
      recipe.submit = [clip](Pipeline& pipeline, const io::Frames& frames) {
        return clip->submit(pipeline, frames);
      };
      recipe.check = [=](const io::Frames& frames, const Pending& result) {
        clip->warn_if_doubtful(clip->finish(frames, result.get(values.disparity)));
      };
      recipe.after_seek = [clip] { clip->restart(); };
      recipe.check_needs = {values.disparity};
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
  io::Sources open(JobRun& run) const { return run.open({left_, right_}); }

  std::string left_, right_;
  std::string out_, confidence_;
  StereoSettings settings_;
  double min_confirmed_ = usual_min_confirmed;
};

}  // namespace

std::unique_ptr<Job> make_stereo_job() { return std::make_unique<StereoJob>(); }

}  // namespace marey
