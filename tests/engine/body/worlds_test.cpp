// Rigs in other units and axes, footage of nearly their size, and our own TRC files given back.
#include <fmt/format.h>

#include "tests/support/walker_scene.hpp"

namespace marey::test {
namespace {

constexpr double inches_per_metre = 1 / 0.0254;

std::array<std::string, 3> jobs_with_a_subject() {
  const std::string inputs =
      fmt::format("calibration.toml {} --frames :6 --device none ", WalkerScene::masks);
  return {"marey body --out out.csv --rig " + inputs, "marey hull --out h --resolution 16 --rig " + inputs,
          "marey rig " + inputs};
}

void check_refused(const WalkerScene& scene, const std::string& command, const std::string& cause) {
  CAPTURE(command);
  const Outcome outcome = shell(scene, command);
  CHECK(outcome.status == 1);
  CHECK_SAYS(outcome.output, cause);
}

}  // namespace

TEST_SUITE("capture") {
  TEST_CASE("a rig in inches is found, and a unit that shrinks or swells its subject is refused") {
    const WalkerScene scene;
    scene.move_world(cv::Affine3d::Identity(), inches_per_metre);
    for (const std::string& job : jobs_with_a_subject()) {
      CHECK_SAYS(scene.run(job), "warning: the rig is taken to be in inches");
      for (const char* unit : {"--unit cm", "--unit m"})
        check_refused(scene, job + unit, "--unit in would make that 1.");
    }
    check_tracked(scene.error());
    for (const char* known : {"--unit in", "--height 1.75"}) {
      CHECK(scene.run(jobs_with_a_subject()[0] + known).find("warning") == std::string::npos);
      check_tracked(scene.error());
    }
    check_refused(scene, jobs_with_a_subject()[0] + "--unit cm --height 1.75", "not 1.75 m");
    for (const double scale : {1 / 0.3048, 1.6, 0.25}) {
      scene.move_world(cv::Affine3d::Identity(), scale);
      check_refused(scene, jobs_with_a_subject()[0], "which is not plausible");
    }
  }

  TEST_CASE("a subject of 0.7 m is refused unless that height is given, and a child is tracked") {
    const WalkerScene scene;
    scene.move_world(cv::Affine3d::Identity(), 0.4);
    for (const std::string& job : jobs_with_a_subject()) {
      for (const char* unit : {"", "--unit m"}) check_refused(scene, job + unit, "give it as --height");
      CHECK(!exists(scene / "h"));
    }
    for (const std::string& job : jobs_with_a_subject()) CHECK_SAYS(scene.run(job + "--height 0.7"), " in m");

    // In centimetres, the same numbers are those of an adult in inches.
    scene.move_world(cv::Affine3d::Identity(), 40);
    const std::string body = jobs_with_a_subject()[0];
    CHECK_SAYS(scene.run(body + "--height 0.7 --save-shape small.toml"), "the rig is in cm");
    CHECK_SAYS(scene.run(body + "--shape small.toml"), "the rig is in cm");
    scene.move_world(cv::Affine3d::Identity(), 60);
    const std::string child = scene.run(body);
    CHECK_SAYS(child, "the rig is in cm");
    CHECK_SAYS(child, "warning: the subject comes out 1.0");
  }

  TEST_CASE("footage that lacks a few pixels is taken as cropped, or as shrunk if it has black bars") {
    const WalkerScene scene;
    scene.run(
        "for f in cam empty; do i=0; for filter in crop=392:300 crop=400:292 pad=408:300:4:0 "
        "scale=388:292,pad=388:300:0:4; do i=$((i+1)); ffmpeg -v error -i $f$i.mp4 -vf $filter -c:v ffv1 "
        "$f$i.mkv; "
        "done; done");
    const std::string inputs = "--views cam?.mkv --backgrounds empty?.mkv";
    const Outcome outcome = scene.track("", inputs);
    CHECK_SAYS(outcome.output, "warning: cam1.mkv: its frames are 392x300");
    CHECK_SAYS(outcome.output, "400x300, so it is assumed that the picture was cropped or padded equally");
    CHECK_SAYS(
        outcome.output,
        "388x300, but camera 'cam4' in calibration.toml is calibrated for 400x300, so it is assumed that "
        "the whole picture was scaled");
    check_tracked(scene.error());
    scene.run("ffmpeg -v error -y -i cam1.mp4 -vf crop=380:300 -c:v ffv1 cam1.mkv");
    CHECK_SAYS(scene.track("", inputs).output, "or calibrate at this size");
  }

  TEST_CASE("a run's TRC serves as first pose and as corrections, whatever the rig's axes, floor and unit") {
    const double quarter = CV_PI / 2;
    const Camera first = WalkerScene::stage().rig().cameras.front();
    const cv::Affine3d into_first(cv::Matx33f(first.rotation), cv::Vec3f(first.translation));
    for (const auto& [world, units] : {std::pair{cv::Affine3d::Identity(), 1.0},
                                       {cv::Affine3d(cv::Vec3d{2 * quarter, 0, 0}, {2, -1, 5}), 1000.0},
                                       {cv::Affine3d(cv::Vec3d{0, quarter, 0}, {0.3, 0, 0}), 100.0},
                                       {into_first, 1.0}}) {
      CAPTURE(world.translation()[2]);
      const WalkerScene scene;
      scene.move_world(world, units);
      REQUIRE(scene.track("--frames :10 --out own.trc").status == 0);
      const std::string score = scene.run("marey score own.trc --truth out.csv");
      CHECK_SAYS(score, "mean error 0.0 mm");
      CHECK((score.find("after a rigid alignment") != std::string::npos) ==
            (cv::norm(world.translation()) > 0));

      check_tracked(scene.error_of_run("--frames 2:10 --first-pose own.trc"), 35);
      check_tracked(scene.error_of_run("--frames :10 --corrections own.trc"), 35);
      const body::JointError alone =
          scene.error_of_run("--frames 2:4 --first-pose own.trc", "--cameras cam2 --silhouettes cam2");
      CHECK(alone.limbs_mm < 150);
    }
  }
}

}  // namespace marey::test
