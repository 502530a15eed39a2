#include "engine/biomechanics/opensim_angles.hpp"

#include <opencv2/core/affine.hpp>

#include "engine/biomechanics/rajagopal.hpp"
#include "engine/body/pelvis_tilt.hpp"
#include "engine/geometry/least_squares.hpp"

namespace marey::biomechanics {
namespace {

using cv::Matx33d;
using cv::Vec3d;
using ModelMarkers = std::array<Vec3d, marker_names.size()>;

/// The model's knee and elbow do not bend backwards. Its other limits are narrower than people's, and are not
/// kept.
constexpr double min_hinge_angle = 0;

/// The model has no neck and no collarbones, and its feet do not turn out. If shoulders and feet counted
/// fully, they would move its pelvis and its knees.
double weight_of_marker(std::size_t marker) {
  if (marker == body::head_top_joint) return 0;
  const bool is_on_foot = marker >= left_heel && (marker <= right_toe || marker >= left_small_toe);
  return marker >= body::neck_joint && marker < body::left_leg ? 0.1 : is_on_foot ? 0.5 : 1;
}

Matx33d about(int axis, double angle) {
  Matx33d turn = Matx33d::eye();
  const int a = (axis + 1) % 3, b = (axis + 2) % 3;
  turn(a, a) = turn(b, b) = std::cos(angle);
  turn(b, a) = std::sin(angle);
  turn(a, b) = -turn(b, a);
  return turn;
}

Matx33d turn_xyz(const Vec3d& angles) {
  return about(0, angles[0]) * about(1, angles[1]) * about(2, angles[2]);
}

/// OpenSim's ball joints turn about z, x and y in turn.
Matx33d ball_joint(const double* angles) {
  return about(2, angles[0]) * about(0, angles[1]) * about(1, angles[2]);
}

cv::Vec4d knee_coupling_at(double angle) {
  const auto& table = rajagopal::knee_coupling;
  const double place = std::clamp(angle / (20 * degree), 0.0, table.size() - 1.0);
  const auto row = std::min(static_cast<std::size_t>(place), table.size() - 2);
  return table[row] + (place - static_cast<double>(row)) * (table[row + 1] - table[row]);
}

/// Two sets of angles give each orientation. This takes the one that exceeds the model's ranges least, which
/// are about a quarter turn, and where that is close the one nearer to the `last`.
Vec3 joint_angles_near(Vec3 last, Quaternion turn) {
  const Vec3 plain = euler_angles(turn, "ZXY");
  Vec3 other{plain.x + half_turn, half_turn - plain.y, plain.z + half_turn};
  for (int i = 0; i < 3; ++i) other[i] = std::remainder(other[i], 2 * half_turn);
  const auto cost = [&](Vec3 angles) {
    float excess = 0;
    for (int i = 0; i < 3; ++i) excess += std::max(std::abs(angles[i]) - half_turn / 2, 0.0F);
    return excess + 0.15F * length(angles - last);
  };
  return cost(other) < cost(plain) ? other : plain;
}

/// The model with its segments scaled to a person, as examples/opensim_ik.py does it.
class ScaledModel {
 public:
  /// From the markers of the person standing straight.
  explicit ScaledModel(const MarkerPositions& at) {
    const auto ratio = [&](int from, int to, const Vec3d& own) {
      return length(at[from] - at[to]) / cv::norm(own);
    };
    const double trunk = length(at[body::neck_joint] - at[body::pelvis_joint]) / rajagopal::trunk_length;
    pelvis_ = {trunk, trunk, ratio(body::left_leg, body::right_leg, {0, 0, 2 * rajagopal::hip[2]})};
    torso_ = {trunk, trunk, ratio(body::left_arm, body::right_arm, {0, 0, 2 * rajagopal::shoulder[2]})};
    femur_ = ratio(body::left_leg, body::left_leg + 1, rajagopal::knee);
    tibia_ = ratio(body::left_leg + 1, body::left_leg + 2, rajagopal::ankle - rajagopal::knee_in_tibia);
    foot_ = ratio(left_heel, left_toe, rajagopal::toe - rajagopal::heel);
    humerus_ = ratio(body::left_arm, body::left_arm + 1, rajagopal::elbow);
    forearm_ = ratio(body::left_arm + 1, body::left_arm + 2, rajagopal::wrist);
  }

  /// All but the top of the head, since the model has no neck.
  [[nodiscard]] ModelMarkers markers(const Coordinates& q) const {
    const cv::Affine3d pelvis(ball_joint(&q[pelvis_tilt]), Vec3d(&q[pelvis_tx]));
    const cv::Affine3d torso =
        pelvis * cv::Affine3d(ball_joint(&q[lumbar_extension]), pelvis_.mul(rajagopal::back));
    ModelMarkers at;
    at[body::pelvis_joint] = pelvis * pelvis_.mul(rajagopal::between_hips);
    at[sacrum] = pelvis * pelvis_.mul(rajagopal::sacrum);
    at[body::neck_joint] = torso * torso_.mul(rajagopal::between_shoulders);

    // The left side is the mirror image of a right one.
    for (const bool is_left : {false, true}) {
      const cv::Affine3d mirror(Matx33d::diag({1, 1, is_left ? -1.0 : 1.0}));
      add_leg(pelvis * mirror, &q[coordinate_of(hip_flexion, is_left)], is_left, at);
      add_arm(torso * mirror, &q[coordinate_of(hip_flexion, is_left)], is_left, at);
    }
    return at;
  }

 private:
  void add_leg(const cv::Affine3d& pelvis, const double* q, bool is_left, ModelMarkers& at) const {
    static const Matx33d knee_axes = turn_xyz(rajagopal::knee_axes),
                         ankle_axes = turn_xyz(rajagopal::ankle_axes);
    const cv::Affine3d femur =
        pelvis * cv::Affine3d(ball_joint(q + hip_flexion), pelvis_.mul(rajagopal::hip));
    const cv::Vec4d coupled = knee_coupling_at(q[knee_angle]);
    const cv::Affine3d shank =
        femur * cv::Affine3d(knee_axes * about(0, q[knee_angle]) * about(2, coupled[0]) *
                                 about(1, coupled[1]) * knee_axes.t(),
                             femur_ * (rajagopal::knee + knee_axes * Vec3d(0, coupled[2], coupled[3])));
    const cv::Affine3d foot = shank * cv::Affine3d(ankle_axes * about(2, q[ankle_angle]) * ankle_axes.t(),
                                                   tibia_ * (rajagopal::ankle - rajagopal::knee_in_tibia));
    std::ranges::copy(std::array{femur.translation(), shank.translation(), foot.translation()},
                      &at[is_left ? body::left_leg : body::right_leg]);
    at[is_left ? left_asis : right_asis] = pelvis * pelvis_.mul(rajagopal::asis);
    at[is_left ? left_heel : right_heel] = foot * (foot_ * rajagopal::heel);
    at[is_left ? left_toe : right_toe] = foot * (foot_ * rajagopal::toe);
    at[is_left ? left_small_toe : right_small_toe] = foot * (foot_ * rajagopal::small_toe);
  }

  void add_arm(const cv::Affine3d& torso, const double* q, bool is_left, ModelMarkers& at) const {
    static const Matx33d axes = turn_xyz(rajagopal::elbow_axes);
    const cv::Affine3d humerus =
        torso * cv::Affine3d(ball_joint(q + arm_flex), torso_.mul(rajagopal::shoulder));
    const cv::Affine3d ulna =
        humerus * cv::Affine3d(axes * about(2, q[elbow_flex]) * axes.t(), humerus_ * rajagopal::elbow);
    std::ranges::copy(
        std::array{humerus.translation(), ulna.translation(), ulna * (forearm_ * rajagopal::wrist)},
        &at[is_left ? body::left_arm : body::right_arm]);
  }

  Vec3d pelvis_, torso_;
  double femur_, tibia_, foot_, humerus_, forearm_;
};

}  // namespace

/// The tracker's own segments have nearly the model's axes.
Coordinates InverseKinematics::first_guess(const BodyState& state) const {
  const body::SegmentFrames frames = body::anatomical_frames(body_, state);
  Coordinates q{};
  const auto set_angles = [&](int first, Quaternion turn) {
    const cv::Vec3f before = Vec3d(&previous_[first]);
    const Vec3 last{before[0], before[1], before[2]};
    const Vec3 angles =
        first == pelvis_tilt ? euler_angles_after(last, turn, "ZXY") : joint_angles_near(last, turn);
    std::ranges::copy(std::array{angles.x, angles.y, angles.z}, &q[first]);
  };
  const Rigid pelvis = math::followed_by(frames[body::pelvis_segment], y_up_from_rig_);
  set_angles(pelvis_tilt, pelvis.turn * turn_by({half_turn / 2, 0, 0}));
  std::ranges::copy(std::array{pelvis.shift.x, pelvis.shift.y, pelvis.shift.z}, &q[pelvis_tx]);
  set_angles(lumbar_extension,
             body::opensim_turn(frames[body::pelvis_segment], frames[body::chest_segment], false));
  for (const bool is_left : {false, true}) {
    const auto frame = [&](body::SideSegment at) {
      return frames[body::segment_of(is_left ? body::left_side : body::right_side, at)];
    };
    const auto hinge = [&](body::SideSegment parent, body::SideSegment child) {
      return euler_angles(body::opensim_turn(frame(parent), frame(child), is_left), "ZXY").x;
    };
    set_angles(coordinate_of(hip_flexion, is_left),
               body::opensim_turn(frames[body::pelvis_segment], frame(body::at_hip), is_left));
    set_angles(coordinate_of(arm_flex, is_left),
               body::opensim_turn(frames[body::chest_segment], frame(body::at_shoulder), is_left));
    q[coordinate_of(knee_angle, is_left)] = -hinge(body::at_hip, body::at_knee);
    q[coordinate_of(ankle_angle, is_left)] = hinge(body::at_knee, body::at_ankle);
    q[coordinate_of(elbow_flex, is_left)] = hinge(body::at_shoulder, body::at_elbow);
  }
  return q;
}

Coordinates InverseKinematics::operator()(const BodyState& state) {
  MarkerPositions targets = marker_positions(body_, state);
  for (Vec3& target : targets) target = moved_by(y_up_from_rig_, target);
  const ScaledModel model(marker_positions(body_, body_.straightened(state)));
  Coordinates q = first_guess(state);
  LeastSquares::Unknowns all;
  for (double& coordinate : q) all.push_back(&coordinate);
  LeastSquares problem;
  problem.add_shared(all);
  problem.add_term(all, 3 * marker_names.size(), [&](std::span<double> errors_m) {
    const ModelMarkers markers = model.markers(q);
    for (std::size_t i = 0; i < errors_m.size(); ++i)
      errors_m[i] = std::sqrt(weight_of_marker(i / 3)) * (markers[i / 3].val[i % 3] - targets[i / 3][i % 3]);
  });
  for (const bool is_left : {false, true}) {
    // Markers on a straight arm do not tell its twist.
    double& twist = q[coordinate_of(arm_rot, is_left)];
    problem.add_prior(twist, twist, 300);
    for (const SideCoordinate hinge : {knee_angle, elbow_flex}) {
      double& angle = q[coordinate_of(hinge, is_left)];
      problem.add_term({&angle}, 1, [&](std::span<double> error) {
        error[0] = 3 * std::min(angle - min_hinge_angle, 0.0);
      });
    }
  }
  problem.solve(20, 1e-3);
  for (const bool is_left : {false, true}) {
    for (const SideCoordinate hinge : {knee_angle, elbow_flex})
      q[coordinate_of(hinge, is_left)] = std::max(q[coordinate_of(hinge, is_left)], min_hinge_angle);
  }
  return previous_ = q;
}

}  // namespace marey::biomechanics
