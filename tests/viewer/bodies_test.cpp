#include <doctest/doctest.h>

#include "tests/support/keypoint_scene.hpp"
#include "tests/support/walker_scene.hpp"
#include "tests/viewer/screen.hpp"

namespace marey::test {

TEST_SUITE("viewer") {
  TEST_CASE("a body is shown in every view and in its room, and is corrected by its joints") {
    const WalkerScene scene;
    const std::string inputs =
        "body --rig calibration.toml --device none --frames 0:12 --silhouettes cam1 cam2 cam3 cam4";
    ViewerWindow window(scene.path(), inputs);
    CHECK(window.settled()["frame"] == 11);
    for (const char* view : {"picture cam1", "picture cam2", "picture cam3", "picture cam4", "room"}) {
      CAPTURE(view);
      CHECK(count_near(pixels_of(window, view), outlier_orange) > 50);
      CHECK(count_near(pixels_of(window, view), model_teal * 0.8, 45) > 100);
    }
    CHECK(count_near(pixels_of(window, "plot"), outlier_orange, 60) > 300);

    const cv::Mat room = pixels_of(window, "room");
    for (const std::string layer : {"hull", "first particles", "last particles"}) {
      CAPTURE(layer);
      window.click("show " + layer);
      CHECK(mean_difference(pixels_of(window, "room"), room) > 0.05);
      window.click("show " + layer);
    }
    const cv::Point2d wrist_in_room = window.point_in("room: left_wrist");
    window.drag(window.point_in("room", 0.2, 0.9), window.point_in("room", 0.9, 0.9));
    CHECK(cv::norm(window.point_in("room: left_wrist") - wrist_in_room) > 10);

    // Lift a wrist off the silhouettes.
    window.click("scrubber", 5 / 11.0);
    const auto wrist = [&] {
      const auto [x, y, z] = window.settled()["joints"]["left_wrist"].get<std::array<float, 3>>();
      return Vec3{x, y, z};
    };
    const Vec3 tracked = wrist();
    window.click("title cam1");
    window.press("k");
    window.click("fold Layers");
    window.choose("comparison", "B alone");
    const cv::Point2d from = window.point_in("cam1: left_wrist");
    const cv::Point2d to = window.point_in("cam1: left_shoulder") + cv::Point2d(-25, -25);
    window.drag(from, to);
    const Vec3 corrected = wrist();
    CHECK(corrected.z > tracked.z + 0.3F);
    CHECK(cv::norm(window.point_in("cam1: left_wrist") - to) < 8);

    window.click("Back to A");
    CHECK(length(wrist() - corrected) == 0);

    window.click("Track on");
    CHECK(window.settled()["frame"] == 11);
    window.press("w");
    CHECK(std::abs(window.settled()["frame"].get<int>() - 5) <= 2);
    window.click("scrubber", 5 / 11.0);

    // The correction is not lost by quitting, and the command line follows it.
    window.press("ctrl+q");
    CHECK(window.settled()["dialog"] == "Corrections are not saved");
    window.click("Save settings…");
    scene.write("walk-corrections.csv", "an earlier take's");
    window.type("walk.toml");
    CHECK(contents(scene / "walk-corrections.csv") == "an earlier take's");
    window.click("Save");
    scene.run("marey " + inputs + " --config walk.toml --corrections walk-corrections.csv --out out.csv");
    CHECK(length(scene.rows().at(5).joints->at(body::left_arm + 2) - corrected) < 1e-4F);

    window.click("take back 5");
    CHECK(length(wrist() - tracked) == 0);
    window.press("ctrl+l");
    window.click("Load");
    CHECK(length(wrist() - corrected) == 0);
    CHECK(window.quit() == 0);
  }

  TEST_CASE("two people have their skeletons, keypoints, plots and doubts") {
    KeypointScene scene;
    scene.people.emplace_back([](double time_s) {
      Joints joints = uneven_walker(time_s + 0.4);
      for (Vec3& joint : joints) joint = {-joint.x, -joint.y, joint.z};
      return joints;
    });
    // From frame 20 on, no view has a left arm.
    scene.spoil = [](int /*view*/, int frame, std::vector<io::NumberedPose>& poses) {
      for (io::NumberedPose& person : poses) {
        for (const int point : {keypoints::left_elbow, keypoints::left_wrist}) {
          if (frame >= 20) person.pose[point] = {};
        }
      }
    };
    scene.write_files(40);
    ViewerWindow window(scene.path(),
                        "body --rig calibration.toml --keypoints cam? --fps 30 --people 2 --device none");
    const auto end = window.settled();
    const cv::Scalar doubt_red{0x6f, 0x2d, 0xff}, second_violet{0xff, 0x8c, 0xb6};
    CHECK(end["layers"]["skeleton"] == 2);
    for (const auto& person : end["tables"]["People"]) CHECK(person["doubt"] == "distrust the left arm");
    CHECK(count_near(pixels_of(window, "room"), doubt_red) > 20);
    const cv::Mat scrubber = pixels_of(window, "scrubber");
    CHECK(count_near(scrubber.colRange(0, scrubber.cols * 2 / 5), doubt_red) == 0);
    CHECK(count_near(scrubber.colRange(scrubber.cols * 4 / 5, scrubber.cols), doubt_red) > 100);

    window.click("scrubber", 10 / 39.0);
    const auto first = window.settled();
    CHECK(first["tables"]["People"][1]["doubt"] == "");
    CHECK(count_near(pixels_of(window, "room"), doubt_red) == 0);
    window.click("person 2");
    const auto second = window.settled();
    CHECK(second["joints"]["pelvis"][0].get<double>() * first["joints"]["pelvis"][0].get<double>() < 0);
    CHECK(second["readings"]["left_knee_flexion"] != first["readings"]["left_knee_flexion"]);

    window.click("show skeleton");
    window.click("show model");
    window.click("show keypoints");
    CHECK(window.settled()["layers"]["keypoints"] == 2 * 4);
    for (const cv::Scalar& colour : {inlier_green, second_violet})
      CHECK(count_near(pixels_of(window, "picture cam1"), colour) > 30);
  }
}

}  // namespace marey::test
