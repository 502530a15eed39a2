// Keypoint files that are made from known motion, with a detector's faults added.
#pragma once

#include <fmt/format.h>

#include <random>

#include "engine/body/joint_error.hpp"
#include "engine/demo/stage.hpp"
#include "io/joints_reader.hpp"
#include "io/keypoints/keypoint_files.hpp"
#include "tests/support/number_table.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

inline constexpr double keypoint_rate = 30;

/// Nothing while someone is out of the room.
using Motion = std::function<std::optional<Joints>(double time_s)>;

/// The generated walker, at a pace that never repeats.
inline Joints uneven_walker(double time_s) {
  return demo::walker_at(30 + time_s + 0.25 * std::sin(0.9 * time_s) + 0.004 * time_s * time_s).joints;
}

struct KeypointScene : Folder {
  std::vector<Motion> people{uneven_walker};
  std::vector<double> lags{0, 0, 0, 0};
  std::function<void(int view, int frame, std::vector<io::NumberedPose>& poses)> spoil = [](int, int, auto&) {
  };

  void write_files(int frames) const {
    const demo::Stage stage(static_cast<int>(lags.size()), {1280, 960});
    write("calibration.toml", stage.rig_text());
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 1.5F);
    for (int view = 0; view < std::ssize(lags); ++view) {
      std::filesystem::create_directory(*this / fmt::format("cam{}", view + 1));
      for (int frame = 0; frame < frames; ++frame) {
        std::vector<io::NumberedPose> poses;
        for (const Motion& motion : people) {
          const auto joints = motion((frame - lags[view]) / keypoint_rate);
          if (!joints) continue;
          keypoints::Pose2D& pose = poses.emplace_back(io::NumberedPose{-1}).pose;
          for (int i = 0; i < keypoints::limb_keypoints; ++i) {
            if (const auto at = project(stage.rig().cameras[view], joints->at(body::left_arm + i)))
              pose[i] = {*at + Vec2{noise(random), noise(random)}, 0.8F};
          }
        }
        std::ranges::shuffle(poses, random);
        spoil(view, frame, poses);
        write(fmt::format("cam{}/{}.json", view + 1, frame), io::openpose_json(poses));
      }
    }
  }

  [[nodiscard]] Outcome try_tracking(const std::string& options, const std::string& inputs = "cam?") const {
    return shell(
        *this, fmt::format(
                   "marey body --rig calibration.toml --keypoints {} --fps 30 --device none --out out.csv {}",
                   inputs, options));
  }

  std::string track(const std::string& options = "") const {  // NOLINT(modernize-use-nodiscard)
    const Outcome outcome = try_tracking(options);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    return outcome.output;
  }

  /// Over the file's rows in which that person is in the room.
  [[nodiscard]] body::JointError error_of(const char* file = "out.csv", int person = 0) const {
    const auto rows = io::read_joints(*this / file);
    std::vector<body::JointsRow> truth;
    for (const body::JointsRow& row : rows) {
      if (const auto joints = people[person](static_cast<double>(row.frame) / keypoint_rate))
        truth.push_back({row.frame, row.time_s, joints});
    }
    return body::joint_error(rows, truth);
  }

  void check_followed(const char* file = "out.csv", int person = 0) const {
    const body::JointError error = error_of(file, person);
    INFO(file, ": ", error.describe());
    CHECK(error.frames > 0);
    CHECK(error.limbs_mm < 20);
    CHECK(error.lost_share == 0);
  }

  [[nodiscard]] double share_doubted() const {
    const auto rows = read_number_table(*this / "out.csv", {"confidence"});
    return static_cast<double>(
               std::ranges::count_if(rows, [](const io::NumberRow& row) { return row.cells[0] < 0.7; })) /
           static_cast<double>(rows.size());
  }
};

}  // namespace marey::test
