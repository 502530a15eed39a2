#include <fmt/format.h>

#include "engine/body/correction.hpp"
#include "io/multiview/hull_files.hpp"
#include "tests/playback/watcher.hpp"
#include "tests/support/walker_scene.hpp"
#include "viewer/playback/setup.hpp"

namespace marey::test {
namespace {

JobRequest request_for(const std::string& job, const WalkerScene& scene) {
  return {job,
          {{"rig", {scene / "calibration.toml"}},
           {"silhouettes", {scene / "cam1", scene / "cam2", scene / "cam3", scene / "cam4"}},
           {"device", {"none"}}}};
}

Joints joints_shown(const Watcher& watcher) {
  const Skeleton& skeleton = watcher.layer<Skeletons>("skeleton").items.at(0);
  return skeleton.body->joints(skeleton.state);
}

float widest_gap_m(const Joints& a, const Joints& b) {
  float widest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) widest = std::max(widest, length(a[i] - b[i]));
  return widest;
}

/// To the digits of the file.
void check_against_file(Watcher& watcher, const WalkerScene& scene, std::initializer_list<int> frames) {
  const auto rows = scene.rows();
  for (const int frame : frames) {
    CAPTURE(frame);
    CHECK(watcher.settle({.seek = frame}).is_exact);
    REQUIRE(rows.at(frame).joints.has_value() == (watcher.now.result->content_of("model") != nullptr));
    if (rows.at(frame).joints) CHECK(widest_gap_m(joints_shown(watcher), *rows.at(frame).joints) < 2e-5F);
  }
}

}  // namespace

TEST_SUITE("play-body") {
  TEST_CASE("a body's frames in any order are the command line's, through a gap and a new start") {
    const WalkerScene scene;
    scene.blank(0, 2);
    scene.blank(14, 17);
    REQUIRE(scene.track("").status == 0);
    const JobRequest request = request_for("body", scene);
    Watcher watcher;
    watcher.settle({.open = request});
    check_against_file(watcher, scene, {25, 0, 9, 15, 17, 29, 2});
    CHECK(watcher.curves.at(15).front() == 0);
    CHECK(watcher.curves.at(9).front() == doctest::Approx(0.9).epsilon(0.1));

    watcher.settle({.seek = 9});
    watcher.frames_computed();
    const JobRequest fewer = with(request, "particles", "60");
    CHECK_FALSE(watcher.ask({.change = fewer}).is_exact);
    CHECK(watcher.frames_computed() == 1);
    REQUIRE(scene.track("--particles 60").status == 0);
    check_against_file(watcher, scene, {9, 12});
  }

  TEST_CASE("every body has its stages, a solid model and particles about it") {
    const WalkerScene scene;
    const JobRequest request = with(with(request_for("body", scene), "frames", "0:3"), "preset", "paper");
    const LayerChoices all{{"silhouettes", true},       {"hull", true},
                           {"aimed silhouettes", true}, {"edge maps", true},
                           {"first particles", true},   {"last particles", true}};
    Watcher watcher;
    watcher.settle({.open = request, .layers = all, .seek = 1});
    CHECK(watcher.layer<Raster>("edge maps").planes.size() == 4);
    for (const JobRequest& other : {request, with(with(request, "tracker", "pso"), "particles", "64")}) {
      watcher.settle({.change = other});
      CHECK(watcher.layer<Raster>("aimed silhouettes").planes.size() == 4);
      CHECK(watcher.layer<Surface>("model").outlines.size() == 4);
      const float top = joints_shown(watcher)[body::head_top_joint][2];
      const auto highest = [](const std::vector<Vec3>& points) {
        return std::ranges::max(points, {}, [](const Vec3& point) { return point[2]; })[2];
      };
      CHECK(std::abs(highest(watcher.layer<Surface>("model").mesh.vertices) - top) < 0.08F);
      CHECK(std::abs(highest(watcher.layer<Surface>("hull").mesh.vertices) - top) < 0.12F);
      CHECK(std::abs(highest(watcher.layer<Cloud>("last particles").points) - top) < 0.25F);
    }
  }

  TEST_CASE("a correction holds in its frame, is tracked on from, and leaves earlier frames alone") {
    const WalkerScene scene;
    Setup setup(with(request_for("body", scene), "frames", "0:20"));
    Watcher watcher;
    watcher.settle({.open = setup.request(), .seek = 15});
    const Joints tracked = joints_shown(watcher);
    watcher.settle({.seek = 12});

    const Joints turned = body::with_sides_swapped(joints_shown(watcher));
    setup.correct(12, turned);
    watcher.frames_computed();
    watcher.settle({.change = setup.request()});
    CHECK(watcher.frames_computed() <= 7);
    CHECK(length(joints_shown(watcher)[body::left_leg] - turned[body::left_leg]) < 0.04F);

    const std::string command = setup.save(scene / "walk.toml");
    scene.run(command + " --out out.csv");
    check_against_file(watcher, scene, {12, 3, 13, 19});

    setup.correct(12, std::nullopt);
    watcher.settle({.change = setup.request(), .seek = 15});
    CHECK(widest_gap_m(joints_shown(watcher), tracked) == 0);
  }

  TEST_CASE("corrections that cannot be used are named") {
    const WalkerScene scene;
    scene.write("late.csv", "frame,left_wrist_x,left_wrist_y,left_wrist_z\n900,0,0,1\n");
    CHECK_SAYS(scene.track("--frames 0:2 --corrections late.csv").output, "frame 900 is not tracked");
    scene.write("twice.csv", "frame,left_wrist_x,left_wrist_y,left_wrist_z\n1,0,0,1\n1,0,0,2\n");
    CHECK_SAYS(scene.track("--corrections twice.csv").output, "frame 1 has two rows");
  }

  TEST_CASE("a dragged joint reaches what is within its reach, and the other limbs stay") {
    for (const BodyKind kind : {BodyKind::capsules, BodyKind::cones, BodyKind::cuboids}) {
      const body::Body body = body::make_body(kind);
      const BodyState standing = body.standing(1.75F);
      const Joints before = body.joints(standing);
      for (const int joint : {body::left_arm + 2, body::right_leg + 2}) {
        const Vec3 place = before[joint] + Vec3{0.25F, 0, 0.2F};
        Joints after = body.joints(body::with_joint_at(body, standing, joint, place));
        CHECK(length(after[joint] - place) < 0.01F);
        after[joint] = before[joint], after[joint - 1] = before[joint - 1];
        CHECK(widest_gap_m(after, before) < 0.02F);
      }
    }
  }

  TEST_CASE("a hull's frames are the command line's meshes, and follow its settings") {
    const WalkerScene scene;
    const JobRequest request = with(request_for("hull", scene), "resolution", "32");
    Watcher watcher;
    watcher.settle({.open = with(request, "resolution", "16"), .seek = 20});
    scene.run(fmt::format("marey hull --rig calibration.toml {} --device none --resolution 32 --out meshes",
                          WalkerScene::masks));
    watcher.settle({.change = request});
    CHECK(io::mesh_as_ply(watcher.layer<Surface>("hull").mesh, 1) == contents(scene / "meshes/000020.ply"));
    watcher.settle({.play = true});
    CHECK(io::mesh_as_ply(watcher.layer<Surface>("hull").mesh, 1) == contents(scene / "meshes/000029.ply"));
  }
}

}  // namespace marey::test
