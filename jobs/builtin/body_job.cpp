#include "jobs/builtin/body_driver.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "jobs/builtin/shared_parameters.hpp"

namespace marey::jobs {
namespace {

class BodyJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "body",
            .summary = "Track people's poses in calibrated views",
            .example = "marey body --rig calibration.toml --views cam?.mp4 --out walk.trc --out walk.bvh",
            .usual_out = "body.trc",
            .batch_example = "trials/* --rig calibration.toml --views '{}/cam*.mp4' --write '{name}.trc'",
            .handed_images = {}};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameter rig =
        file("rig", files_.footage.rig, required_file, "RIG...", "the cameras' calibration");
    const Parameters own{
        file("keypoints", files_.keypoints, optional_file, "INPUT...",
             "another detector's: for each camera a folder of OpenPose JSON, or a DeepLabCut CSV"),
        text("cues", files_.cues, optional_file, "NAME...",
             "any of keypoints, silhouettes and edges; default all that the inputs allow"),
        text("people", files_.people, optional_file, "all|N",
             "each in files of their own; default the main subject alone"),
        networks_parameter(files_.networks),
        out(files_.outs, "F", "a .csv, .trc, .bvh, .c3d or .mot file, or an .html report; may repeat"),
        file("first-pose", files_.first_pose, optional_file, "F.csv",
             "start from these joints, as CSV in the rig's axes or as TRC"),
        corrections_parameter(files_.corrections),
        file("shape", files_.shape, optional_file, "F.toml", "the subject's shape, from --save-shape"),
        output("save-shape", files_.save_shape, "F.toml",
               "write the subject's shape, for their other trials")};
    return joined({{rig.with(Parameter::rig)}, files_.footage.parameters(), own, settings_.parameters()});
  }

 private:
  void define_builtin(Definition& job) override { define_body(job, files_, settings_); }

  BodyFiles files_;
  BodySettings settings_;
};

}  // namespace

std::unique_ptr<Job> make_body_job() { return std::make_unique<BodyJob>(); }

}  // namespace marey::jobs
