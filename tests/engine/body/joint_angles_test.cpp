#include "engine/body/joint_angles.hpp"

#include <map>
#include <utility>

#include "tests/support/poses.hpp"
#include "tests/support/support.hpp"

namespace marey::test {
namespace {

/// Stands with hanging arms, askew in the world. Its joints are turned through their rest rotations.
struct Mannequin {
  Mannequin() {
    std::fill_n(state.values, pose_slots, 0);
    set_root(state, turn_by({2, -1, 0.5F}));
    for (const body::Segment side : {body::left_side, body::right_side})
      turn(body::segment_of(side, body::at_shoulder), {});
  }

  /// About the parent's axes: x forward, y left, z up.
  void turn(int segment, Vec3 degrees) {
    const auto [w, v] = turn_by(degree * degrees);
    std::ranges::copy(std::array{w, v.x, v.y, v.z}, body.model.joints[segment].rest);
  }

  /// All angles that are not listed must be zero.
  void check(std::map<std::string, float> wanted) const {
    const auto names = body::joint_angle_names();
    const auto angles = body::joint_angles(body, state);
    for (std::size_t i = 0; i < names.size(); ++i) {
      INFO(names[i], " is ", angles.at(i));
      CHECK(std::abs(angles.at(i) - wanted[names[i]]) < 0.01);
    }
    CHECK(wanted.size() == names.size());
  }

  body::Body body = body::make_body(BodyKind::capsules);
  BodyState state = body.standing(1.8F);
};

void check_turn(int segment, Vec3 degrees, const std::map<std::string, float>& wanted) {
  Mannequin mannequin;
  mannequin.turn(segment, degrees);
  mannequin.check(wanted);
}

}  // namespace

TEST_SUITE("export") {
  // Where the trunk and the thighs bend far towards each other, 10 degrees pass between the hips and the
  // back.
  TEST_CASE("angles are zero when standing, and have OpenSim's signs on both sides") {
    Mannequin().check({});
    check_turn(body::chest_segment, {0, 30, 0},
               {{"trunk_extension", -20}, {"left_hip_flexion", 10}, {"right_hip_flexion", 10}});
    check_turn(body::chest_segment, {20, 0, 0}, {{"trunk_bending", 20}});
    check_turn(body::chest_segment, {0, 0, 25}, {{"trunk_rotation", 25}});
    for (const body::Segment side : {body::left_side, body::right_side}) {
      const std::string own = side == body::left_side ? "left_" : "right_";
      const std::string other = side == body::left_side ? "right_" : "left_";
      const float outward = side == body::left_side ? 1 : -1;
      const int shoulder = body::segment_of(side, body::at_shoulder);
      check_turn(body::segment_of(side, body::at_hip), {0, -120, 0},
                 {{own + "hip_flexion", 110}, {other + "hip_flexion", -10}, {"trunk_extension", -10}});
      check_turn(body::segment_of(side, body::at_hip), {outward * 40, 0, 0}, {{own + "hip_adduction", -40}});
      check_turn(body::segment_of(side, body::at_hip), {0, 0, outward * 30}, {{own + "hip_rotation", -30}});
      check_turn(body::segment_of(side, body::at_knee), {0, 150, 0}, {{own + "knee_flexion", 150}});
      check_turn(body::segment_of(side, body::at_ankle), {0, -15, 0}, {{own + "ankle_dorsiflexion", 15}});
      check_turn(body::segment_of(side, body::at_elbow), {0, -140, 0}, {{own + "elbow_flexion", 140}});
      check_turn(shoulder, {0, 0, -outward * 50}, {{own + "shoulder_rotation", 50}});
      check_turn(shoulder, {outward * 90, 0, 0},
                 {{own + "shoulder_elevation", 90}, {own + "shoulder_outward", 90}});
      check_turn(shoulder, {outward * 180, 0, 0}, {{own + "shoulder_elevation", 180}});
      check_turn(shoulder, {0, -90, 0},
                 {{own + "shoulder_elevation", 90},
                  {own + "shoulder_forward", 90},
                  {own + "shoulder_rotation", -60}});
    }
  }

  TEST_CASE("hip flexion goes by the trunk and the thighs, wherever the tracked pelvis has drifted") {
    const auto names = body::joint_angle_names();
    for (const float drift : {-5.0F, 0.0F, 5.0F, 12.0F}) {
      // The trunk stays upright, with one thigh 30 degrees ahead and the other 10 behind.
      Mannequin mannequin;
      mannequin.turn(body::chest_segment, {0, -1.39F * drift, 0});
      mannequin.turn(body::segment_of(body::left_side, body::at_hip), {0, -30 - drift, 0});
      mannequin.turn(body::segment_of(body::right_side, body::at_hip), {0, 10 - drift, 0});
      const auto angles = body::joint_angles(mannequin.body, mannequin.state);
      const float left = angles.at(std::ranges::find(names, "left_hip_flexion") - names.begin());
      const float right = angles.at(std::ranges::find(names, "right_hip_flexion") - names.begin());
      CHECK(std::abs(left - (drift < 6 ? 26 : 20 + drift)) < 0.05);
      CHECK(std::abs(left - right - 40) < 0.01);
    }
  }

  TEST_CASE("no angle jumps while the legs pass through the splits") {
    for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}}) {
      Mannequin mannequin;
      mannequin.turn(body::chest_segment, {0, 20, 0});
      float before = body::joint_angles(mannequin.body, mannequin.state)[0];
      for (int spread = 1; spread <= 100; ++spread) {
        mannequin.turn(body::segment_of(body::left_side, body::at_hip), static_cast<float>(spread) * axis);
        mannequin.turn(body::segment_of(body::right_side, body::at_hip), static_cast<float>(-spread) * axis);
        const float extension = body::joint_angles(mannequin.body, mannequin.state)[0];
        CHECK(std::abs(extension - std::exchange(before, extension)) < 0.5);
      }
    }
  }

  TEST_CASE("an ankle may rise by 50 degrees, as in a deep squat, and point by 60") {
    const body::Body body = body::make_body(BodyKind::capsules);
    for (const body::Segment side : {body::left_side, body::right_side}) {
      const Dof& hinge =
          body.model.dofs[body.model.joints[body::segment_of(side, body::at_ankle)].angles[1].value];
      CHECK(hinge.least < -50 * degree);
      CHECK(hinge.most > 60 * degree);
    }
  }

  TEST_CASE("no angle jumps while an arm rises overhead in any plane from sideways to nearly forward") {
    for (const float plane : {-20 * degree, 0.0F, 1 * degree, 30 * degree, 75 * degree}) {
      Mannequin mannequin;
      auto before = body::joint_angles(mannequin.body, mannequin.state);
      float most = 0;
      for (int raised = 1; raised <= 180; ++raised) {
        mannequin.turn(body::segment_of(body::left_side, body::at_shoulder),
                       static_cast<float>(raised) * Vec3{std::cos(plane), -std::sin(plane), 0});
        const auto angles = body::joint_angles(mannequin.body, mannequin.state);
        for (std::size_t i = 0; i < angles.size(); ++i)
          most = std::max(most, std::abs(angles[i] - before[i]));
        before = angles;
      }
      CHECK(most < 2.5);
    }
  }
}

}  // namespace marey::test
