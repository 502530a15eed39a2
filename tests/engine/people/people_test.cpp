// `marey body` on keypoints that are made from known motion, with a detector's faults added.
#include "tests/support/keypoint_scene.hpp"

namespace marey::test {
namespace {

Joints moved_and_scaled(Joints joints, Vec3 shift, float scale) {
  for (Vec3& joint : joints) joint = scale * joint + shift;
  return joints;
}

double lag_in(const std::string& output, const std::string& camera) {
  const std::string start = fmt::format("camera '{}' has a lag of ", camera);
  REQUIRE_MESSAGE(output.find(start) != std::string::npos, output);
  return std::stod(output.substr(output.find(start) + start.size()));
}

}  // namespace

TEST_SUITE("people") {
  TEST_CASE_FIXTURE(KeypointScene,
                    "keypoints alone give the pose, the unit and the height, with either tracker") {
    write_files(50);
    const std::string printed = track();
    CHECK_SAYS(printed, "the rig is in m with z up; a subject 1.7");
    CHECK(printed.find("warning") == std::string::npos);
    check_followed();
    CHECK(share_doubted() == 0);
    track("--tracker pso --particles 400");
    check_followed();
    track("--start-frames 1");
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene, "views that exchange left and right, or misplace a joint, are outvoted") {
    spoil = [](int view, int frame, std::vector<io::NumberedPose>& poses) {
      if (view == 0 && frame % 20 < 8) poses[0].pose = keypoints::exchanged(poses[0].pose);
      if (view == 1 && frame % 20 > 12) poses[0].pose = keypoints::exchanged(poses[0].pose, true, false);
      if (view == 2) poses[0].pose[frame % keypoints::limb_keypoints].at.x += 300;
    };
    write_files(60);
    track();
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene, "all views exchanging the arms for a moment do not twist the body") {
    spoil = [](int /*view*/, int frame, std::vector<io::NumberedPose>& poses) {
      if (frame >= 30 && frame < 40) poses[0].pose = keypoints::exchanged(poses[0].pose, false, true);
    };
    write_files(50);
    track();
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "two views that begin at odds on left and right are right once they agree") {
    spoil = [](int view, int frame, std::vector<io::NumberedPose>& poses) {
      if (view == 0 && frame < 12) poses[0].pose = keypoints::exchanged(poses[0].pose, true, false);
    };
    write_files(60);
    for (const char* views : {"cam1 cam2", "cam1 cam4"}) {
      REQUIRE(try_tracking(fmt::format("--lags 0 0 --cameras {}", views), views).status == 0);
      people = {
          [](double time_s) { return time_s < 0.5 ? std::nullopt : std::optional(uneven_walker(time_s)); }};
      check_followed();
    }
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "a gap has empty rows, and the subject is right from their first frame back") {
    people = {[](double time_s) {
      return time_s > 0.49 && time_s < 1.49 ? std::nullopt : std::optional(uneven_walker(time_s));
    }};
    write_files(70);
    CHECK_SAYS(track(), "nobody was found in frames 15-44");
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene, "someone who walks out and comes back much later is one person") {
    people = {[](double time_s) {
      return time_s > 0.99 && time_s < 4.49 ? std::nullopt : std::optional(uneven_walker(time_s));
    }};
    write_files(180);
    CHECK_SAYS(track(), "nobody was found in frames 30-134");
    check_followed();
    write("out_p2.csv", "");
    CHECK_SAYS(track("--people all"), "out_p2.csv and any with a higher number are from an earlier run");
    check_followed("out_p1.csv");
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "lags are found where the subject comes late, and from a range's first frame") {
    lags = {0, -40, 12};
    std::string options;
    SUBCASE("after a minute") {
      people = {[](double time_s) {
        return time_s < 61.99 ? std::nullopt : std::optional(uneven_walker(time_s - 62));
      }};
      write_files(1980);
    }
    SUBCASE("a range near the end") {
      write_files(150);
      CHECK_SAYS(try_tracking("--frames :30").output, "in all views, since camera 'cam2' has a lag of -40");
      options = "--frames 125:135";
    }
    const std::string printed = track(options);
    CHECK(std::abs(lag_in(printed, "cam2") + 40) < 0.3);
    CHECK(std::abs(lag_in(printed, "cam3") - 12) < 0.3);
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "a first pose chooses the subject, and one that is far from everyone is named") {
    people.emplace_back([](double) {
      const Joints joints = uneven_walker(0);
      return moved_and_scaled(joints, Vec3{1.9F, 0.5F, 0} - Vec3{joints[0].x, joints[0].y, 0}, 1);
    });
    write_files(75);
    const auto track_from = [&](Vec3 shift) {
      std::string names = "frame", values = "0";
      for (std::size_t i = 0; i < joint_names.size(); ++i) {
        const Vec3 at = people[1](0)->at(i) + shift;
        names += fmt::format(",{0}_x,{0}_y,{0}_z", joint_names[i]);
        values += fmt::format(",{},{},{}", at.x, at.y, at.z);
      }
      write("first.csv", names + "\n" + values + "\n");
      return track("--first-pose first.csv");
    };
    CHECK_SAYS(track_from({}), "someone else is more prominent than the subject");
    check_followed("out.csv", 1);
    CHECK_SAYS(track_from({9, 0, 0}), "so only its bone lengths are used");
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene, "one camera's frames are doubted, and a view that shows nobody is named") {
    spoil = [](int view, int /*frame*/, std::vector<io::NumberedPose>& poses) {
      if (view == 3) poses.clear();
    };
    write_files(40);
    REQUIRE(try_tracking("--cameras cam1 --height 1.75", "cam1").status == 0);
    CHECK(share_doubted() == 1);
    const std::string printed = track();
    CHECK_SAYS(printed, "cam4 as 'cam4' shows nobody");
    CHECK(printed.find("calibration") == std::string::npos);
    check_followed();
    CHECK_SAYS(try_tracking("--cameras cam1 cam4", "cam1 cam4").output, "cam4: it shows nobody");
  }

  TEST_CASE_FIXTURE(KeypointScene, "someone who turns round in a short gap keeps their left and right") {
    people = {[](double time_s) -> std::optional<Joints> {
      if (time_s > 0.49 && time_s < 0.79) return std::nullopt;
      Joints joints = uneven_walker(0.1 * time_s);
      const Vec3 pelvis = joints[0];
      for (Vec3& joint : joints) {
        if (time_s > 0.5) joint = {2 * pelvis.x - joint.x, 2 * pelvis.y - joint.y, joint.z};
      }
      return joints;
    }};
    write_files(40);
    CHECK_SAYS(track("--lags 0 0 0 0"), "nobody was found in frames 15-23");
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene, "lags are found to a fraction of a frame, from under one frame to 10 s") {
    lags = {0, 0, 298.4, -6.7, 0.6};
    write_files(420);
    const std::string printed = track("--frames :40");
    CHECK(lag_in(printed, "cam3") == doctest::Approx(298.4).epsilon(0.15 / 298));
    CHECK(std::abs(lag_in(printed, "cam4") + 6.7) < 0.15);
    CHECK(std::abs(lag_in(printed, "cam5") - 0.6) < 0.15);
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene, "a lag that the motion does not show is said to be so") {
    const char* reason = "move too little";
    SUBCASE("standing") {
      people = {[](double) { return uneven_walker(0); }};
    }
    SUBCASE("the same swing over and over") {
      people = {
          [](double time_s) { return uneven_walker(0.3 * std::sin(2 * std::numbers::pi * time_s / 1.2)); }};
      reason = "the motion repeats";
    }
    lags = {0, 0, 9};
    write_files(200);
    const std::string printed = track("--frames :5");
    CHECK_SAYS(printed, "the lag of camera 'cam3' cannot be found");
    CHECK_SAYS(printed, reason);
    CHECK(printed.find("has a lag of") == std::string::npos);
    CHECK(printed.find("calibration") == std::string::npos);
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "wrong lags that are given are named, and the frames that they spoil are doubted") {
    lags = {0, 0, 0};
    write_files(70);
    CHECK_SAYS(track("--lags 0 3 6"), "check --lags");
    CHECK(error_of().limbs_mm > 50);
    CHECK(share_doubted() > 0.9);
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "the subject is whoever moves in the middle, though another stands there first") {
    people = {
        [](double time_s) { return time_s < 0.49 ? std::nullopt : std::optional(uneven_walker(time_s)); }};
    people.emplace_back([](double) {
      const Joints joints = uneven_walker(0);
      return moved_and_scaled(joints, Vec3{1.9F, 0.5F, 0} - Vec3{joints[0].x, joints[0].y, 0}, 1);
    });
    write_files(75);
    CHECK_SAYS(track(), "nobody was found in frames 0-14");
    check_followed();
    CHECK_FALSE(std::filesystem::exists(*this / "out_p1.csv"));
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "someone who hurries past, or comes after the last frame, is not the subject") {
    const auto walker_beside = [](double time_s) {
      return moved_and_scaled(uneven_walker(time_s), {1, 0, 0}, 1);
    };
    people = {[](double time_s) { return uneven_walker(0.05 * time_s); }};
    const char* options = "";
    SUBCASE("past") {
      people.emplace_back([=](double time_s) {
        return time_s < 1.5 ? std::optional(walker_beside(time_s + 3)) : std::nullopt;
      });
    }
    SUBCASE("after") {
      people.emplace_back(
          [=](double time_s) { return time_s > 2 ? std::optional(walker_beside(time_s)) : std::nullopt; });
      options = "--frames :30";
    }
    write_files(300);
    track(fmt::format("--lags 0 0 0 0 {}", options));
    check_followed();
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "people keep their identities as they pass close by, hide each other and come back") {
    // The second walks the other way on a smaller circle, and is missed by every view for a while.
    people.emplace_back([](double time_s) -> std::optional<Joints> {
      if (time_s < 0.19 || (time_s > 2.99 && time_s < 3.59)) return std::nullopt;
      Joints joints = moved_and_scaled(uneven_walker(time_s + 2), {}, 0.8F);
      const Vec3 pelvis = joints[0];
      for (Vec3& joint : joints) joint = {joint.x - 0.3F * pelvis.x, 0.3F * pelvis.y - joint.y, joint.z};
      for (const int left : {body::left_arm, body::left_leg})
        std::swap_ranges(&joints[left], &joints[left + 3], &joints[left + 3]);
      return joints;
    });
    spoil = [](int /*view*/, int /*frame*/, std::vector<io::NumberedPose>& poses) {
      const auto hips = [&](int i) { return poses[i].pose[keypoints::left_hip].at.x; };
      if (poses.size() == 2 && std::abs(hips(0) - hips(1)) < 50) poses.pop_back();
    };
    write_files(150);
    track("--people all --out out.trc --save-shape shape.toml");
    const bool is_first = error_of("out_p1.csv", 0).limbs_mm < error_of("out_p1.csv", 1).limbs_mm;
    check_followed("out_p1.csv", is_first ? 0 : 1);
    check_followed("out_p2.csv", is_first ? 1 : 0);
    CHECK(io::read_joints(*this / "out_p2.trc").size() == 150);
    CHECK(contents(*this / "shape_p1.toml") != contents(*this / "shape_p2.toml"));
    CHECK_FALSE(std::filesystem::exists(*this / "out_p3.csv"));
    CHECK_FALSE(std::filesystem::exists(*this / "out.csv"));
    CHECK_SAYS(track("--people 3 --frames :20"), "only 2 of the 3 people were found");
  }

  TEST_CASE_FIXTURE(KeypointScene,
                    "the rig is blamed for views in the wrong order, and not for an empty room") {
    write_files(45);
    const Outcome swapped = try_tracking("", "cam1 cam3 cam2 cam4");
    CHECK(swapped.status == 1);
    CHECK_SAYS(swapped.output, "cam3 and cam2 fit cameras 'cam2' and 'cam3' far better the other way round");
    for (const char* order : {"cam1 cam3 cam4 cam2", "cam2 cam1 cam4 cam3"})
      CHECK_SAYS(try_tracking("--lags 0 0 0 0", order).output, "in the order cam1 cam2 cam3 cam4");

    spoil = [](int /*view*/, int /*frame*/, std::vector<io::NumberedPose>& poses) {
      for (io::NumberedPose& one : poses) {
        for (keypoints::ImagePoint& point : one.pose) point.at = 0.5F * point.at;
      }
    };
    write_files(45);
    CHECK_SAYS(try_tracking("").output, "the calibration and its size in pixels");

    people.clear();
    write_files(45);
    const Outcome empty = try_tracking("");
    CHECK(empty.status == 1);
    CHECK_SAYS(empty.output, "no frame from 0 on shows a subject");
    CHECK(empty.output.find("calibration") == std::string::npos);
  }

  TEST_CASE_FIXTURE(KeypointScene, "cues, people and inputs that do not go together are refused") {
    write_files(2);
    for (const auto& [options, cause] :
         {std::pair{"--cues silhouettes", "needs --views or --silhouettes"},
          {"--cues keypoints colour", "must be one of keypoints, silhouettes, edges"},
          {"--people 0", "from 1 to 16, or all"}}) {
      const Outcome outcome = try_tracking(options);
      CHECK(outcome.status == 2);
      CHECK_SAYS(outcome.output, cause);
    }
    CHECK_SAYS(try_tracking("", "cam1 cam2").output, "but --keypoints lists 2");
  }
}

}  // namespace marey::test
