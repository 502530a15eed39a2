// Joint angles for OpenSim, against OpenSim itself.
#include <opencv2/core.hpp>

#include "tests/io/export/exports.hpp"
#include "tests/support/trial_files.hpp"

namespace marey::test {
namespace {

/// Scales the model to NAME.trc, runs inverse kinematics, and holds NAME.mot against the result.
void check_like_opensim(const Folder& folder, const std::string& name) {
  run_reader(folder, "tests/readers/rajagopal_skeleton.py", "model.osim");
  run_reader(folder, "examples/opensim_ik.py", name + ".trc --model model.osim --mass 70");
  const MotColumns own = read_mot(folder / (name + ".mot"));
  const MotColumns theirs = read_mot(folder / (name + "_ik.mot"));
  CHECK(theirs.size() == 34);
  for (const auto& [column, values] : theirs) {
    if (column.starts_with("arm_")) continue;  // Other angles give a raised arm the same orientation.
    REQUIRE(own.at(column).size() == values.size());
    const double rms = cv::norm(own.at(column), values) / std::sqrt(values.size());
    const bool is_length = column == "time" || (column.starts_with("pelvis_t") && column != "pelvis_tilt");
    CHECK_MESSAGE(rms < (is_length ? 0.005 : 1.5), column, " differs by ", rms);
  }
}

}  // namespace

TEST_SUITE("export") {
  TEST_CASE_FIXTURE(Exports,
                    "a .mot has the angles that OpenSim finds for the TRC, through turns, squats and gaps") {
    ground = {{0, 1, 0}, 0.2F};
    auto rows = rows_of(150, rate, [&](double time_s) {
      // Half way between standing and the tumbler's extremes, facing away from x and turning twice round.
      BodyState state = tumbler_at(body, time_s);
      const BodyState standing = body.standing(1.8F);
      for (int i = root_dofs; i < pose_slots; ++i)
        state.values[i] = std::lerp(standing.values[i], state.values[i], 0.5F);
      set_root(state, turn_from_z(ground.up) * turn_by({0, 0, 2.5F + 4 * static_cast<float>(time_s)}));
      return state;
    });
    for (const int gap : {0, 70, 71, 72, 149}) rows[gap].state.reset();
    (void)save("a.trc", rows);
    const MotColumns own = read_mot(save("a.mot", rows));
    CHECK(own.size() == 40);
    CHECK(own.at("time").size() == 145);
    CHECK(own.at("pelvis_rotation").back() - own.at("pelvis_rotation").front() > 600);
    for (const char* column : {"arm_flex_l", "arm_flex_r", "arm_rot_l", "arm_rot_r"})
      CHECK(cv::norm(own.at(column), cv::NORM_INF) < 270);
    check_like_opensim(*this, "a");

    // Played on the scaled model, it puts the limbs where the tracker has them, but for the collarbones and
    // the turned-out feet.
    run_reader(*this, "tests/readers/play_motion.py", "a_scaled.osim a.mot >played.csv");
    const auto played = io::read_joints(*this / "played.csv");
    std::erase_if(rows, [](const body::PoseRow& row) { return !row.state; });
    REQUIRE(played.size() == rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Joints wanted = expected(rows[i], {1, 0, 0}, {0, 1, 0}, {0, 0, 1});
      for (int joint = body::left_arm; joint < body::right_leg + 3; ++joint)
        CHECK(length(played[i].joints->at(joint) - wanted[joint]) <
              (joint < body::left_leg ? 0.12F : 0.045F));
    }
  }

  TEST_CASE_FIXTURE(Exports,
                    "standing straight is about 0, and each angle has OpenSim's sign on both sides") {
    BodyState state = body.standing(1.7F);
    const auto bend = [&](body::Segment side, body::SideSegment joint, int axis, float degrees) {
      state.values[body.model.joints[body::segment_of(side, joint)].angles[axis].value] = degrees * degree;
    };
    for (const body::Segment side : {body::left_side, body::right_side}) {
      bend(side, body::at_hip, 2, 0);
      bend(side, body::at_knee, 1, 0);
    }
    MotColumns mot = read_mot(save("a.mot", {{.state = state}}));
    for (const char* column :
         {"pelvis_tilt", "pelvis_list", "hip_flexion_r", "hip_adduction_l", "knee_angle_l", "ankle_angle_r"})
      CHECK_MESSAGE(std::abs(mot.at(column).at(0)) < 2.5, column);

    bend(body::left_side, body::at_hip, 1, 40);
    bend(body::right_side, body::at_hip, 1, -40);
    bend(body::left_side, body::at_knee, 1, 60);
    bend(body::right_side, body::at_hip, 0, 20);
    bend(body::right_side, body::at_ankle, 1, 25);
    mot = read_mot(save("a.mot", {{.state = state}}));
    for (const auto& [column, degrees] : {std::pair{"hip_flexion_l", 40},
                                          {"hip_flexion_r", -40},
                                          {"knee_angle_l", 60},
                                          {"hip_adduction_r", -20},
                                          {"ankle_angle_r", -25}})
      CHECK_MESSAGE(std::abs(mot.at(column).at(0) - degrees) < 3, column);
    CHECK(mot.at("knee_angle_l_beta")[0] ==
          doctest::Approx(mot.at("knee_angle_l")[0] * degree).epsilon(1e-4));
  }
}

TEST_SUITE("export-data") {
  TEST_CASE("two phones give OpenCap's angles, and OpenSim's") {
    if (lacks_data()) return;
    const Folder folder;
    const Path clip = data("tune/body/phones_walk");
    const Outcome outcome = shell(
        folder,
        fmt::format("marey body --rig '{0}/calibration.toml' --views '{0}'/cam0?.mov --out a.trc --out a.mot",
                    clip.string()));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    check_like_opensim(folder, "a");
    for (const auto& [angle, error] : leg_angle_errors(read_mot(folder / "a.mot"), clip / "reference.csv"))
      CHECK_MESSAGE(error < (angle == "right_knee_flexion_deg"        ? 9.5
                             : angle.find("hip") != std::string::npos ? 7.5
                                                                      : 8.5),
                    angle, " is off by ", error);
  }

  TEST_CASE("the rendered walk's heel strikes are the truth's, and a run is no walk") {
    if (lacks_data()) return;
    const Folder folder;
    const auto steps_of = [&](const char* clip) {
      REQUIRE(
          shell(folder,
                fmt::format("marey body --rig '{0}/calibration.toml' --views '{0}'/cam0?.mp4 --out a.html",
                            data(clip).string()))
              .status == 0);
      return read_reported_steps(folder / "a.html");
    };
    CHECK(steps_of("body/run").empty());
    const std::vector<ReportedStep> steps = steps_of("body/walk");
    const auto truth = io::read_joints(data("body/walk/truth.csv"));
    const std::map<int, bool> strikes = true_heel_strikes(truth);
    REQUIRE(steps.size() == strikes.size());
    double walked_m = 0;
    for (auto step = steps.begin(); const auto& [frame, is_left] : strikes) {
      CHECK(step->is_left == is_left);
      CHECK(std::abs(step->strike_frame - frame) <= 2);
      walked_m += step == steps.begin() ? 0 : step->length_m;
      ++step;
    }
    const auto pelvis_at = [&](int frame) { return truth[frame].joints->front(); };
    CHECK(std::abs(walked_m / length(pelvis_at(strikes.rbegin()->first) - pelvis_at(strikes.begin()->first)) -
                   1) < 0.04);
  }
}

}  // namespace marey::test
