#include <fmt/format.h>

#include "engine/limits.hpp"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/builtin/stereo_clip.hpp"
#include "jobs/types/images.hpp"

namespace marey::jobs {
namespace {

class StereoJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "stereo",
            .summary = "Measure the disparity of a rectified pair of images or videos",
            .example = "marey stereo left.png right.png --out disparity.pfm",
            .batch_example = "trials/* --left '{}/left.mp4' --right '{}/right.mp4'",
            .handed_images = {2, 3},
            .has_overlay = false};
  }

  Parameters parameters() override {
    using namespace option;
    StereoOptions& matching = settings_.matching;
    const Parameters own{
        file("left", left_, operand, "LEFT", "an image, a video, a folder of images or a quoted glob"),
        file("right", right_, operand, "RIGHT", "the same from the other camera, with its rows in line"),
        out(out_, "F.pfm", "the left image's disparity; a folder for several frames"),
        output("confidence", confidence_, "F.png", "0 where the disparity is filled in; or a folder"),
        choice("preset", matching.preset, {"fast", "best"},
               "best is also for plain and slanted surfaces, and unequal exposure"),
        number_or_auto("max-disparity", settings_.max_disparity, -max_volume_levels, 2 * max_volume_levels,
                       matching.max_disparity, "px", "of the nearest things"),
        number_or_auto("min-disparity", settings_.min_disparity, -max_volume_levels, 2 * max_volume_levels,
                       matching.min_disparity, "px", "of the farthest"),
        choice("row-offset", settings_.rows, {"correct", "keep"},
               "of a right image that is a little out of line with the left"),
        number("min-confirmed", min_confirmed_, 0, 1, "",
               "the share of texture to find again, or the images are no pair")
            .with(Parameter::output),
        choice("cost", matching.cost, {"census", "sad", "ncc"},
               "census with gradients, absolute differences, or normalised correlation"),
        number("window", matching.window, 0, 15, "px",
               "its side, rounded up to odd; 0 suits the cost and the aggregation")};
    const auto penalty = [this](bool is_jump, const char* name, const char* help) {
      return number_or_auto(name, is_jump ? settings_.jump_penalty : settings_.step_penalty, 0, max_penalty,
                            is_jump ? max_penalty : 21, "", help);
    };
    return joined({grouped("Matching", {"row-offset", "cost", "window"}, own),
                   volume_parameters(matching.aggregation, penalty, matching.memory_mb)});
  }

 private:
  void define_builtin(Definition& job) override {
    const auto clip = std::make_shared<StereoClip>(job.run, job.open_inputs({left_, right_}), settings_);
    const StereoValues values = clip->add_to(job);
    job.reads_grey = true;
    job.usual_out = job.lead->expected_frames() == 1 ? "disparity.pfm" : "disparity";
    const std::int64_t pairs = job.result_frames().end - job.range.begin;
    if (job.handed == nullptr)
      job.run.expect_work(static_cast<double>(pairs) * static_cast<double>(job.lead->size().area()) *
                          clip->range().levels() / 40);

    constexpr auto separate = Raster::Layout::separate;
    job.add_output("disparity", image_type(values.disparity, ImageKind::disparity, separate),
                   {.files = {out_}, .help = "bright is near"});
    job.add_output("before the median", image_type(values.unsmoothed, ImageKind::disparity, separate),
                   inner_layer("checked and filled in"));
    job.add_output("confidence", image_type(values.confidence, ImageKind::grey, separate),
                   {.files = {confidence_}, .help = "black where the disparity is filled in"});
    job.add_output("outcome", {.tensors = [](const Frame& frame) {
                     const auto& outcome = frame.attached<StereoClip::Outcome>();
                     return NamedTensors{{"confirmed_share", number_tensor(outcome.confirmed_share)},
                                         {"min_disparity", number_tensor(outcome.range.min)},
                                         {"max_disparity", number_tensor(outcome.range.max)},
                                         {"row_offset", number_tensor(outcome.offset.shift)}};
                   }});

    job.hooks.after_seek = [clip] { clip->restart(); };
    job.hooks.prepare = [clip](io::Frames& frames) { return clip->prepare(frames); };
    job.hooks.submit = StereoClip::submit;
    job.hooks.check_needs = {values.disparity};
    job.hooks.check = [=, this, &run = job.run](Frame& frame) {
      const StereoClip::Outcome outcome = clip->finish(frame.images, frame.get(values.disparity));
      frame.images.attachment = outcome;
      if (run.options.destination == Destination::files) {
        frame.is_left_out = !tally(run, *clip, outcome, frame.images.index, pairs <= 1);
      } else if (outcome.is_pair()) {
        clip->add_to_report(outcome);
      }
      if (!frame.is_left_out) clip->warn_if_doubtful(outcome);
      return true;
    };
    if (job.run.options.destination != Destination::files) return;
    job.hooks.after_last = [this, &run = job.run] {
      run.add_figure("unmatched_frames", unmatched_);
      if (matched_ == 0) throw Error(mismatch_);
      if (unmatched_ > 1) run.listener.warn(fmt::format("{} frames were left out in all", unmatched_));
    };
  }

  /// Files get only the frames that are pairs. Returns whether this is one.
  bool tally(Run& run, StereoClip& clip, const StereoClip::Outcome& outcome, std::int64_t frame,
             bool is_the_only) {
    if (!outcome.is_pair(min_confirmed_)) {
      mismatch_ = clip.describe_mismatch(outcome);
      if (is_the_only) throw Error(mismatch_);
      if (++unmatched_ == 1) run.listener.warn(fmt::format("frame {} is left out: {}", frame, mismatch_));
      return false;
    }
    clip.add_to_report(outcome);
    settings_.min_disparity = clip.reported_range().min;
    settings_.max_disparity = clip.reported_range().max;
    if (++matched_ == 1) run.add_figure("confirmed_share", outcome.confirmed_share);
    return true;
  }

  std::string left_, right_;
  std::string out_, confidence_;
  StereoSettings settings_;
  double min_confirmed_ = usual_min_confirmed;
  int matched_ = 0, unmatched_ = 0;
  std::string mismatch_;  ///< Why the last of the unmatched frames was no pair.
};

}  // namespace

std::unique_ptr<Job> make_stereo_job() { return std::make_unique<StereoJob>(); }

}  // namespace marey::jobs
