#include <fmt/format.h>

#include "engine/body/joint_error.hpp"
#include "engine/limits.hpp"
#include "io/joints_reader.hpp"
#include "io/scene_files.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/builtin/body_driver.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "jobs/types/poses.hpp"

namespace marey::jobs {
namespace {

class DemoJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "demo",
            .summary = "Generate a walking figure in several views, track it, and score the result",
            .example = "marey demo --out demo",
            .usual_out = "demo",
            .handed_images = {},
            .can_batch = false};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{out(out_, "DIR", "for the scene and the results; default demo", optional_file),
                         number("view-count", views_, 2, max_views, "", "cameras around the figure"),
                         number("length", frames_, 1, 100000, "frames", "of the scene"),
                         corrections_parameter(corrections_)};
    return joined({grouped("Scene", own), settings_.parameters()});
  }

 private:
  void define_builtin(Definition& job) override {
    Run& run = job.run;
    const Path folder = out_, joints = folder / "joints.csv";
    run.options.fps = io::scene_frame_rate;
    if (run.options.overlay.empty() && !job.is_viewed()) run.options.overlay = folder / "overlay.mp4";
    if (scene_for_ != std::pair(views_, frames_)) generate_scene(job);
    define_body(job,
                {{.rig = {scene_.rig}, .views = scene_.views, .backgrounds = scene_.backgrounds},
                 {joints, folder / "joints.bvh"},
                 corrections_},
                settings_);
    job.add_output("error", {.open_file = std::bind_front(&DemoJob::open_score, this)},
                   {.files = {folder / "error.txt"}});
  }

  /// The viewer writes nothing that stays.
  void generate_scene(Definition& job) {
    if (job.is_viewed()) job.run.listener.note("generating the scene");
    const Path folder = job.is_viewed() ? scene_folder_.emplace().path() : Path(out_) / "scene";
    scene_for_ = {};
    job.run.engine().execute([&] {
      scene_ =
          io::write_scene(folder, demo::Stage(views_, {640, 480}), frames_, [&] { job.run.stop_if_asked(); });
    });
    scene_for_ = {views_, frames_};
  }

  /// Collects the rows, and after the last compares them with the scene's truth.
  FrameWriter open_score(Definition& job, const std::string& /*name*/, const std::string& path) {
    job.hooks.after_last = [this, path, &run = job.run] {
      auto truth = io::read_joints(scene_.truth);
      const io::FrameRange range = run.options.range();
      std::erase_if(truth, [&](const body::JointsRow& row) {
        return row.frame < range.begin || row.frame >= range.end;
      });
      const body::JointError error = body::joint_error(rows_, truth);
      run.files.create(path, error.describe() + "\n");
      run.add_figure("joint_error_mm", error.limbs_mm);
      run.listener.note(fmt::format("{}\nsee {} and {}", error.describe(), run.options.overlay,
                                    within(out_, "joints.csv")));
    };
    return [this, body = body::make_body(settings_.body_kind())](const Frame& frame) {
      const body::PoseRow& row = frame.attached<PoseFrame>().smoothed.front();
      rows_.push_back({row.frame, row.time_s,
                       row.state ? std::optional(body.joints(*row.state)) : std::nullopt, row.confidence});
    };
  }

  std::string out_ = "demo";
  int views_ = 4;
  int frames_ = 150;
  std::string corrections_;
  BodySettings settings_;
  std::optional<io::TemporaryFolder> scene_folder_;  ///< The viewer's.
  io::SceneFiles scene_;
  std::pair<int, int> scene_for_;  ///< The views and frames that it has.
  std::vector<body::JointsRow> rows_;
};

}  // namespace

std::unique_ptr<Job> make_demo_job() { return std::make_unique<DemoJob>(); }

}  // namespace marey::jobs
