#include "engine/keypoints/view_tracker.hpp"
#include "io/networks/pose_networks.hpp"
#include "io/pipe_input.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/types/keypoints.hpp"

namespace marey::jobs {
namespace {

class KeypointsJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "keypoints",
            .summary = "Find people's keypoints in one camera's video",
            .example = "marey keypoints cam1.mp4 --out cam1_json --overlay cam1_keypoints.mp4",
            .usual_out = "keypoints",
            .handed_images = {}};
  }

  Parameters parameters() override {
    return {option::input(input_),
            option::out(out_, "DIR", "OpenPose JSON for each frame, in the layout BODY_25"),
            networks_parameter(networks_)};
  }

 private:
  /// A frame's crops follow from the frame before, and its searches from what the crops show. So this runs
  /// the networks itself, while the next frames are decoded.
  class FollowingDriver final : public Driver {
   public:
    FollowingDriver(Definition& job, std::shared_ptr<const keypoints::BlazePose> networks)
        : job_(job), networks_(std::move(networks)) {}

    FrameInfo start() override {
      Run& run = job_.run;
      estimator_.emplace(engine_.emplace(run.engine()), networks_, io::shape_of(*job_.sources), false,
                         [&run](const std::string& name, const Graph& graph,
                                const std::vector<ValueId>& outputs) -> Pipeline& {
                           return name == keypoints::landmarks_stage
                                      ? run.compile(graph, outputs)
                                      : run.compile_beside(name, graph, outputs);
                         });
      estimator_->compile();
      return {.frames = job_.result_frames(),
              .has_state = true,
              .warm_up = 1,
              .can_seek = !io::is_pipe(job_.lead->name())};
    }

    bool seek(const SeekPosition& position) override {
      feed_.reset();
      tracker_ = position.state ? static_cast<const TrackerState&>(*position.state).tracker
                                : keypoints::ViewTracker();
      wants_state_ = position.wants_state;
      const io::FrameRange range{position.frame, job_.range.end, job_.range.is_live, job_.is_viewed()};
      feed_.emplace(*engine_, *job_.sources, range, 1, job_.reads_grey);
      if (!job_.is_viewed()) feed_->on_end = [&run = job_.run] { run.inputs.stops_waiting = true; };
      return true;
    }

    std::optional<Frame> next(bool /*runs_ahead*/) override {
      job_.run.stop_if_asked();
      std::optional<io::Frames> frames = feed_->next();
      if (!frames) return std::nullopt;
      Frame frame{std::move(*frames)};
      if (wants_state_ && wants_state_(frame.images.index)) {
        const auto state = std::make_shared<TrackerState>();
        state->frame = frame.images.index;
        state->bytes = sizeof(TrackerState);
        state->tracker = tracker_;
        frame.state_before = state;
      }
      std::vector<ViewedPose> poses;
      for (const auto& one :
           tracker_.follow(*estimator_, frame.images.colour, std::array{0}, frame.images.time_s))
        poses.push_back({0, {one.id, one.pose}});
      frame.images.attachment = std::move(poses);
      return frame;
    }

    [[nodiscard]] const io::FrameSource* ended_early() const override { return nullptr; }

   private:
    struct TrackerState : SavedState {
      keypoints::ViewTracker tracker;
    };

    Definition& job_;
    std::shared_ptr<const keypoints::BlazePose> networks_;
    std::optional<Engine> engine_;
    std::optional<keypoints::Estimator> estimator_;
    keypoints::ViewTracker tracker_;
    std::function<bool(std::int64_t)> wants_state_;
    std::optional<io::FrameFeed> feed_;
  };

  void define_builtin(Definition& job) override {
    const auto& networks = job.cache.keep(networks_, [&] { return io::read_pose_networks(networks_); });
    job.open_inputs({input_});
    job.run.expect_work(1e12);  // A small picture costs the networks as much as a large one.
    const auto driver = std::make_shared<FollowingDriver>(job, networks);
    job.own_driver(driver);

    const auto poses_of = [](const Frame& frame) { return frame.attached<std::vector<ViewedPose>>(); };
    OutputType type = keypoints_type(poses_of);
    type.curves = {{"people"}};
    type.readings = [=](const Frame& frame) {
      return std::vector{static_cast<float>(poses_of(frame).size())};
    };
    job.add_output("keypoints", type, {.files = {out_}, .help = "of everyone in this frame"});
  }

  std::string input_;
  std::string out_;
  std::string networks_;
};

}  // namespace

std::unique_ptr<Job> make_keypoints_job() { return std::make_unique<KeypointsJob>(); }

}  // namespace marey::jobs
