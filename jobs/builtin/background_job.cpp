#include "jobs/builtin/motion_outputs.hpp"
#include "jobs/types/motion.hpp"
#include "jobs/types/tables.hpp"

namespace marey::jobs {
namespace {

class BackgroundJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "background",
            .summary = "Find and follow what does not belong to a fixed camera's scene",
            .example = "marey background road.mp4 --out road --save-masks --overlay road/overlay.mp4",
            .usual_out = "background"};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{
        input(input_),
        out(out_, "DIR", "for objects.csv and masks/"),
        plain("save-masks", save_masks_, "write each frame's mask as a PNG file").with(Parameter::output),
        mask_parameter(mask_),
        number("history", options_.history_frames, 2, BackgroundOptions::max_history, "frames",
               "what stays put becomes background after a fifth of this"),
        choice("shadows", options_.shadows, {"ignore", "keep"}, "what is only darker than the background")};
    return joined({own, grouped("Objects", {"close", "open", "memory"}, parameters_of(options_.clean_up))});
  }

 private:
  void define_builtin(Definition& job) override {
    job.open_inputs({input_});
    add_object_outputs(
        job, add_background(job, job.colour(), options_, add_mask(job, job.run, mask_, job.lead->size())),
        out_, save_masks_);
    job.add_output("camera", outdated_table_type(camera_header), {.files = {within(out_, "camera.csv")}});
  }

  std::string input_;
  std::string out_, mask_;
  bool save_masks_ = false;
  BackgroundOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_background_job() { return std::make_unique<BackgroundJob>(); }

}  // namespace marey::jobs
