#include <fmt/core.h>

#include "engine/body/joint_error.hpp"
#include "engine/body/joints_reader.hpp"
#include "engine/demo/scene_files.hpp"
#include "engine/jobs/body_job.hpp"
#include "engine/limits.hpp"

namespace marey {
namespace {

class DemoJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {"demo", "Generate a walking figure in several views, track it, and score the result",
            "marey demo --out demo"};
  }

  Parameters parameters() override {
    Parameters table{file("out", out_, Parameter::Role::optional_file, "DIR",
                          "for the scene and the results; default demo"),
                     number("view-count", views_, 2, most_views, "", "cameras around the figure"),
                     number("length", frames_, 1, 100000, "frames", "of the scene")};
    for (Parameter& setting : settings_.parameters()) table.push_back(std::move(setting));
    return table;
  }

  void run(JobRun& run) override {
    const Path folder = out_;
    const Path joints = folder / "joints.csv";
    run.options().fps = scene_frame_rate;
    if (run.options().overlay.empty()) run.options().overlay = folder / "overlay.mp4";
    SceneFiles scene;
    run.engine().execute([&] { scene = write_scene(folder / "scene", Stage(views_, {640, 480}), frames_); });

    std::vector<JointsRow> rows;
    track_body(run,
               {{.rig = {scene.rig}, .views = scene.views, .backgrounds = scene.backgrounds},
                {joints, folder / "joints.bvh"}},
               settings_, [&](const JointsRow& row) { rows.push_back(row); });
    auto truth = read_joints(scene.truth);
    std::erase_if(truth, [&](const JointsRow& row) {
      return row.frame < run.range().begin || row.frame >= run.range().end;
    });
    const JointError error = joint_error(rows, truth);
    run.create<TextOutput>(folder / "error.txt", error.describe() + "\n");
    run.add_figure("joint_error_mm", error.limbs_mm);
    run.note(fmt::format("{}\nsee {} and {}", error.describe(), run.options().overlay, joints.string()));
  }

 private:
  std::string out_ = "demo";
  int views_ = 4;
  int frames_ = 150;
  BodySettings settings_;
};

}  // namespace

std::unique_ptr<Job> make_demo_job() { return std::make_unique<DemoJob>(); }

}  // namespace marey
