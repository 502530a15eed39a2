#include <fmt/core.h>

#include "engine/body/joint_error.hpp"
#include "engine/limits.hpp"
#include "io/joints_reader.hpp"
#include "io/scene_files.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/body_job.hpp"
#include "jobs/job_session.hpp"

namespace marey {
namespace {

class DemoJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {"demo", "Generate a walking figure in several views, track it, and score the result",
            "marey demo --out demo"};
  }

  Parameters parameters() override {
    Parameters table{output("out", out_, Parameter::Role::optional_file, "DIR",
                            "for the scene and the results; default demo"),
                     number("view-count", views_, 2, max_views, "", "cameras around the figure"),
                     number("length", frames_, 1, 100000, "frames", "of the scene"),
                     corrections_parameter(corrections_)};
    for (Parameter& setting : settings_.parameters()) table.push_back(std::move(setting));
    return table;
  }

  void run(JobRun& run) override {
    const Path folder = out_;
    const Path joints = folder / "joints.csv";
    run.options().fps = io::scene_frame_rate;
    if (run.options().overlay.empty()) run.options().overlay = folder / "overlay.mp4";
    io::SceneFiles scene;
    run.engine().execute([&] {
      scene = io::write_scene(folder / "scene", demo::Stage(views_, {640, 480}), frames_);
    });

    std::vector<body::JointsRow> rows;
    track_body(run,
               {{.rig = {scene.rig}, .views = scene.views, .backgrounds = scene.backgrounds},
                {joints, folder / "joints.bvh"},
                corrections_},
               settings_, [&](const body::JointsRow& row) { rows.push_back(row); });
    auto truth = io::read_joints(scene.truth);
    std::erase_if(truth, [&](const body::JointsRow& row) {
      return row.frame < run.range().begin || row.frame >= run.range().end;
    });
    const body::JointError error = body::joint_error(rows, truth);
    run.create<io::TextOutput>(folder / "error.txt", error.describe() + "\n");
    run.add_figure("joint_error_mm", error.limbs_mm);
    run.note(fmt::format("{}\nsee {} and {}", error.describe(), run.options().overlay, joints.string()));
  }

  std::unique_ptr<JobSession> take(JobRun& run) override {
    run.options().fps = io::scene_frame_rate;
    if (is_stale()) {
      run.note("generating the scene");
      scene_for_ = {};
      run.engine().execute([&] {
        scene_ = io::write_scene(scene_folder_.emplace().path(), demo::Stage(views_, {640, 480}), frames_,
                                 [&run] { run.stop_if_asked(); });
      });
      scene_for_ = {views_, frames_};
    }
    const auto files = [this] {
      return BodyFiles{
          {.rig = {scene_.rig}, .views = scene_.views, .backgrounds = scene_.backgrounds}, {}, corrections_};
    };
    return make_body_take(
        run, files, settings_, [this] { return is_stale(); }, "demo");
  }

 private:
  [[nodiscard]] bool is_stale() const { return scene_for_ != std::pair(views_, frames_); }

  std::string out_ = "demo";
  int views_ = 4;
  int frames_ = 150;
  std::string corrections_;
  BodySettings settings_;

  std::optional<io::TemporaryFolder> scene_folder_;  ///< Of a take.
  io::SceneFiles scene_;
  std::pair<int, int> scene_for_;
};

}  // namespace

std::unique_ptr<Job> make_demo_job() { return std::make_unique<DemoJob>(); }

}  // namespace marey
