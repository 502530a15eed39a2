// The body tracker in a user's graph. It is driven through the public headers; only the scene is made with
// others.
#include "marey/marey.hpp"
#include "tests/support/walker_scene.hpp"

namespace marey::test {
namespace {

/// The walker's rig and masks, read as a user would.
struct UserClip {
  UserClip() {
    for (const std::string& name : rig.names) {
      Video video(engine, scene / name);
      while (const auto frame = video.next()) {
        frames.at(frame->index).emplace_back(buffers.emplace_back(frame->grey).view());
      }
    }
  }

  [[nodiscard]] std::vector<Value<GreyImage>> add_inputs(Graph& graph) const {
    std::vector<Value<GreyImage>> masks;
    for (const Camera& camera : rig.cameras)
      masks.push_back(graph.input<GreyImage>("mask", {camera.width, camera.height}));
    return masks;
  }

  [[nodiscard]] BodyPose track(Pipeline& pipeline, const BodyValues& values, int frame) const {
    const Pending result =
        pipeline.submit_list(std::vector<Pipeline::Input>(frames.at(frame).begin(), frames.at(frame).end()));
    return result.get(values.pose);
  }

  /// Tracks 8 frames from `first`, and returns the mean error of the limbs' joints.
  [[nodiscard]] float error_mm(const Engine& runner, const BodyState& state, int first,
                               const BodyTrackerOptions& options) const {
    Graph graph;
    const BodyValues values = add_body_tracker(graph, add_inputs(graph), rig.cameras, options);
    Pipeline pipeline = runner.compile(graph, {values.pose});
    CHECK(track(pipeline, values, first).is_lost);
    pipeline.set(values.state, state);
    float sum = 0;
    for (int frame = first; frame < first + 8; ++frame) {
      const BodyPose pose = track(pipeline, values, frame);
      CHECK_FALSE(pose.is_lost);
      CHECK(pose.confidence > 0.8F);
      for (int joint = 3; joint < 15; ++joint)
        sum += length(pose.joints.at(joint) - truth.at(frame).joints->at(joint));
    }
    return 1000 * sum / (8 * 12);
  }

  WalkerScene scene;
  std::vector<body::JointsRow> truth = scene.rows("truth.csv");
  Engine engine = host_engine();
  Rig rig = read_rig(scene / "calibration.toml");
  std::vector<Buffer<GreyImage>> buffers;
  std::vector<std::vector<GreyImage::ConstView>> frames{WalkerScene::frames};
};

}  // namespace

TEST_SUITE("body") {
  TEST_CASE_FIXTURE(
      UserClip, "a user's graph finds the walker after empty frames, and tracks them on host and device") {
    const std::vector<std::uint8_t> black(400 * 300);
    const std::vector empty(4, GreyImage::ConstView{black.data(), {400, 300}});
    frames[0] = frames[1] = empty;
    CHECK_FALSE(find_first_pose(engine, {empty}, rig.cameras));

    const FirstPose first =
        find_first_pose(engine, {frames.begin(), frames.begin() + 16}, rig.cameras).value();
    CHECK(first.frame == 2);
    CHECK(first.up == Vec3{0, 0, 1});
    CHECK(std::abs(first.height_m - 1.75F) < 0.05F);
    const BodyTrackerOptions options{.search = BodySearch::limbs, .up = first.up};
    CHECK(error_mm(engine, first.state, first.frame, options) < 30);
    CHECK(error_mm(device_engine(), first.state, first.frame, options) < 30);
  }

  TEST_CASE_FIXTURE(UserClip, "a user's graph tracks on from given joints, with three cameras") {
    rig.cameras.pop_back();
    for (auto& views : frames) views.pop_back();
    CHECK(error_mm(engine, state_from_joints(*truth[5].joints), 5, {.particles = 400}) < 35);
  }

  TEST_CASE_FIXTURE(UserClip, "a user's mistakes with the body tracker are named") {
    Graph graph;
    auto masks = add_inputs(graph);
    CHECK_SAYS(error_of([&] { add_body_tracker(graph, masks, rig.cameras, {.particles = -1}); }),
               "particles");
    CHECK_SAYS(error_of([&] { add_body_tracker(graph, masks, rig.cameras, {.up = {}}); }), "up must be");
    CHECK_SAYS(error_of([&] { add_body_tracker(graph, {masks[0]}, rig.cameras); }),
               "1 silhouettes for 4 cameras");
    masks[2] = graph.input<GreyImage>("small", {200, 150});
    CHECK_SAYS(error_of([&] { add_body_tracker(graph, masks, rig.cameras); }), "silhouette 2 is 200x150");
    CHECK_SAYS(error_of([&] { find_first_pose(engine, {{frames[0][0]}}, {rig.cameras[0]}); }),
               "give height_m");

    scale_world(rig.cameras, 1000);
    CHECK_SAYS(error_of([&] { find_first_pose(engine, {frames[0]}, rig.cameras); }),
               "if the cameras are in mm");
    truth[0].joints->at(9).x = NAN;
    CHECK_SAYS(error_of([&] { state_from_joints(*truth[0].joints); }), "left_hip is not known");
  }
}

}  // namespace marey::test
