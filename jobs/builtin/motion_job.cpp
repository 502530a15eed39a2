#include "jobs/builtin/motion_outputs.hpp"
#include "jobs/types/motion.hpp"

namespace marey::jobs {
namespace {

class MotionJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "motion",
            .summary = "Find and follow moving objects, also from a moving camera",
            .example = "marey motion drive.mp4 --out drive --save-masks --overlay drive/overlay.mp4",
            .usual_out = "motion"};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{
        input(input_),
        out(out_, "DIR", "for objects.csv, camera.csv and masks/"),
        plain("save-masks", save_masks_, "write each frame's mask as a PNG file").with(Parameter::output),
        mask_parameter(mask_),
        choice("preset", options_.preset, {"fast", "best"},
               "best has finer flow, and cuts objects out by colour"),
        choice("camera", options_.camera.model, {"homography", "dominant", "fixed"},
               "the model of the camera's motion"),
        number("inlier-distance", options_.camera.inlier_px, 0.1, 50, "px",
               "how closely a track must follow the camera"),
        number("threshold", options_.min_change_grey, 0, 63, "grey levels",
               "the least change that is motion"),
        number("slack", options_.slack_cells, 0, 8, "cells", "the misalignment that is forgiven")};
    return joined({grouped("Alignment", {"inlier-distance", "slack"}, own),
                   grouped("Objects", {"close", "open", "memory"}, parameters_of(options_.clean_up)),
                   grouped("Corners", parameters_of(options_.camera.detector)),
                   grouped("Tracking", parameters_of(options_.camera.tracking))});
  }

 private:
  void define_builtin(Definition& job) override {
    job.open_inputs({input_});
    options_.camera.seed = job.seed();
    const auto mask = add_mask(job, job.run, mask_, job.lead->size());
    const bool uses_colour = options_.preset == MotionPreset::best && job.lead->has_colour();
    const MotionValues motion = uses_colour ? add_colour_motion(job, job.colour(), options_, mask)
                                            : add_motion(job, job.grey(), options_, mask);

    add_pyramid_layer(job, motion.pyramid);
    if (motion.tracks) {
      // A pyramid's first level has the layout of an image.
      add_response_layer(job, {motion.pyramid, motion.pyramid.shape.size}, options_.camera.detector);
      job.output("corners", *motion.corners, inner_layer("found in this frame"));
      OutputType trails = tracks_type(*motion.tracks);
      trails.curves.clear();
      job.add_output("trails", trails, inner_layer("each track with its last steps"));
      job.add_output("inliers and outliers",
                     inliers_type(*motion.tracks, motion.camera, options_.camera.inlier_px),
                     {.help = "green tracks follow the camera, and orange ones do not"});
    }
    add_object_outputs(job, motion, out_, save_masks_);
    job.output("camera", motion.camera, {.files = {within(out_, "camera.csv")}});
  }

  std::string input_;
  std::string out_, mask_;
  bool save_masks_ = false;
  MotionOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_motion_job() { return std::make_unique<MotionJob>(); }

}  // namespace marey::jobs
