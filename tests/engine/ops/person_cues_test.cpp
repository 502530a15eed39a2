#include "engine/ops/person_cues.hpp"

#include "engine/body/keypoint_cues.hpp"
#include "engine/opencv_views.hpp"
#include "engine/ops/particles.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/walker_views.hpp"

namespace marey::test {
namespace {

/// A body whose own markers are the keypoints in each view, with someone else beside it.
struct CueScene : WalkerViews {
  explicit CueScene(int views) : WalkerViews(views) {
    std::ranges::fill(state.step, 0.0F);
    const body::Markers markers = body::markers_of(body, state);
    const body::MarkerPoints points = body::marker_points(body, markers, state);
    std::vector<people::Track> tracks(2, {.id = 1, .number = 1, .stature = 1.75F});
    for (int i = 0; i < marker_count; ++i) {
      tracks[0].pose[i] = {points[i], views};
      tracks[1].pose[i] = {points[i] + Vec3{0.4F, 0.4F, 0}, views};
    }
    for (int view = 0; view < views; ++view) {
      const Camera& camera = setup.cameras[view];
      const keypoints::Pose2D seen = people::project_pose(camera, tracks[0].pose);
      const keypoints::CropFrame frame{*project(camera, body::root_position_of(state)), {90, 20}, {-20, 90}};
      tracks[0].sightings.push_back(
          {.view = view,
           .pose = seen,
           .mask = view == 1 ? nullptr : std::make_shared<people::CropMask>(people::CropMask{frame}),
           .rays = people::rays_of(camera, seen)});
    }
    body::fill_cues(*found, tracks.data(), tracks, markers, 1.75F, body::SilhouetteSource::network);
    cues = graph.constant<Record<PersonCues>>("cues", {}, *found);
    pose = graph.constant<Record<BodyState>>("pose", {}, state);
  }

  std::unique_ptr<PersonCues> found = std::make_unique<PersonCues>();
  Graph graph;
  Value<Record<PersonCues>> cues;
  Value<Record<BodyState>> pose;
  Value<Record<BodyModel>> model = graph.constant<Record<BodyModel>>("model", {}, body.model);
  Value<Array<Camera>> cameras =
      graph.constant<Array<Camera>>("cameras", images.shape.count(), setup.cameras);
};

}  // namespace

TEST_SUITE("body-ops") {
  TEST_CASE("the keypoint cost agrees, and is 0 only for the pose that the keypoints show") {
    for (const auto& [views, count] : {std::pair{3, 21}, {1, 1}, {5, 200}}) {
      CueScene s(views);
      const auto zeros = [&](int particles) {
        return s.graph.constant<Batch>("zeros", {particles, 1}, 0.0F);
      };
      const auto poses =
          s.graph.add(ops::ProposePoses{{around_prediction, count, (1U << limb_count) - 1, 1, 0, 0, 0, 1}},
                      s.model, s.pose, s.graph.constant<Batch>("poses", {1, s.body.model.dof_count}, 0.0F),
                      zeros(1), s.graph.constant<ops::Survivors>("survivors", 2, std::array{0, 0}));
      const auto costs =
          add_and_check(s.graph, ops::ScoreKeypoints{views}, s.model, s.pose, poses, s.cues, zeros(count));
      const Pending result = run_once(host_engine(), s.graph, {costs});
      CHECK(result.get(costs)(0) < 1e-4);
      for (int particle = 1; particle < count; ++particle) CHECK(result.get(costs)(particle) > 0.01);
    }
  }

  TEST_CASE("aimed masks agree, and a view without one is unseen") {
    for (const auto& [views, rows] : {std::pair{1, 8}, {3, 77}}) {
      CueScene s(views);
      const auto masks = constant_image(s.graph, texture({landmark_side, views * landmark_side}));
      const auto aimed = std::get<0>(
          add_and_check(s.graph, ops::AimMasks{s.setup.up, rows}, masks, s.cameras, s.pose, s.cues));
      const Pending result = run_once(host_engine(), s.graph, {aimed});
      for (int view = 0; view < views; ++view)
        CHECK((result.get(aimed)(aimed_side / 2, view * rows + rows / 2) == unseen_pixel) == (view == 1));
    }
  }

  TEST_CASE("hiding others agrees, and hides about as many pixels as a person has") {
    for (const auto& [views, rows] : {std::pair{1, 8}, {3, 77}}) {
      CueScene s(views);
      const auto images = s.graph.constant<GreySet>("images", s.images.shape, s.images.view());
      const auto aims = std::get<1>(s.graph.add(ops::AimViews{s.setup.up, rows}, images, s.cameras, s.pose));
      const auto black = constant_image(s.graph, cv::Mat::zeros(views * rows, aimed_side, CV_8U));
      const auto shown = add_and_check(s.graph, ops::HideOthers{}, black, aims, s.cues);
      const Pending result = run_once(host_engine(), s.graph, {shown});
      const double share = cv::mean(as_mat(result.get(shown)))[0] / int{unseen_pixel};
      CHECK(share > 0.06);
      CHECK(share < 0.3);
    }
  }
}

}  // namespace marey::test
