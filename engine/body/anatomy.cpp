// The built-in bodies. A body faces along x, with y to its left and z up. Lengths are shares of the
// stature, in the proportions of an average adult; limits are generous ranges of motion.
#include <algorithm>

#include "engine/body/body.hpp"
#include "engine/geometry/rotations.hpp"

namespace marey::body {
namespace {

constexpr Term none{stature_value, 0};

Term operator*(float factor, Term term) { return {term.value, factor * term.factor}; }

/// Values are numbered in the order of the calls. Make several in one expression only inside braces, which
/// C++ evaluates from left to right.
class BodyBuilder {
 public:
  using Terms = std::array<Term, 3>;

  explicit BodyBuilder(BodyKind kind) : body{.kind = kind, .model = {}, .measures = {{"stature", 1, 1}}} {}

  Term measure(std::string name, float mean, float deviation) {
    body.measures.push_back({std::move(name), mean, deviation});
    return {pose_slots + static_cast<int>(body.measures.size()) - 1, 1};
  }
  Term radius(const std::string& name, float mean) { return measure(name + "_radius", mean, 0.2F * mean); }

  Term dof(Dof dof) {
    body.model.dofs[body.model.dof_count] = dof;
    return {body.model.dof_count++, 1};
  }
  Term angle(int limb, float min, float neutral, float max, float spread, float stiffness) {
    return dof({min, max, neutral, spread, 0.6F, stiffness, limb});
  }

  Term with_role(DofRole role, Term angle) {
    body.model.dofs[angle.value].role = role;
    return angle;
  }

  int joint(int parent, Terms offset, Terms angles, float rest_about_x = 0) {
    const Quaternion rest = math::turn_about({rest_about_x, 0, 0});
    body.model.joints[body.model.joint_count] = {parent,
                                                 {offset[0], offset[1], offset[2]},
                                                 {angles[0], angles[1], angles[2]},
                                                 {rest.w, rest.v.x, 0, 0}};
    return body.model.joint_count++;
  }

  int part(const Ball& from, const Ball& to) {
    const std::ptrdiff_t index = body.model.part_count++;
    body.model.balls[2 * index] = from;
    body.model.balls[2 * index + 1] = to;
    return static_cast<int>(index);
  }

  /// A part of the far half of the arm or the leg, whose fit gives that limb's confidence.
  int far_half(int limb, int part) {
    body.model.part_groups[part] = 1 + limb - limb_left_arm;
    return part;
  }

  void keep_apart(int a, int b) {
    int* pair = body.model.contacts[body.model.contact_count++];
    pair[0] = a;
    pair[1] = b;
  }

  Body body;
};

Ball ball(int joint, Term radius, Term x = none, Term y = none, Term z = none) {
  return {joint, {x, y, z}, radius};
}

/// The joints that all bodies have, and the lengths between them.
struct Skeleton {
  struct Side {
    float sign;  ///< 1 on the left.
    int arm, leg;
    int clavicle, shoulder, elbow, hip, knee, ankle;
  };

  explicit Skeleton(BodyBuilder& b)
      : back(b.measure("back", 0.205F, 0.008F)),
        upper_arm(b.measure("upper_arm", 0.170F, 0.008F)),
        forearm(b.measure("forearm", 0.148F, 0.003F)),
        thigh(b.measure("thigh", 0.250F, 0.006F)),
        shank(b.measure("shank", 0.248F, 0.008F)) {
    const bool is_cones = b.body.kind == BodyKind::cones;
    const bool is_cuboids = b.body.kind == BodyKind::cuboids;
    const auto position = [&] { return b.dof({-1e6F, 1e6F, 0, 0.016F, 0.78F, 0, limb_trunk}); };
    const auto turn = [&](float spread) { return b.dof({-2.5F, 2.5F, 0, spread, 0.6F, 0, limb_trunk}); };
    const std::array place{position(), position(), position()};
    pelvis = b.joint(-1, place, {turn(0.04F), turn(0.04F), turn(0.06F)});
    chest = b.joint(pelvis, {none, none, {stature_value, 0.08F}},
                    {is_cuboids ? none : b.angle(limb_trunk, -0.7F, 0, 0.7F, 0.04F, 4),
                     is_cones ? none : b.angle(limb_trunk, -0.7F, 0, 1.2F, 0.05F, is_cuboids ? 4 : 1),
                     b.angle(limb_trunk, -0.9F, 0, 0.9F, 0.06F, 2)});
    head = b.joint(
        chest, {none, none, 1.15F * back},
        {b.angle(limb_head, -0.7F, 0, 0.7F, 0.06F, 0.5F), b.angle(limb_head, -0.8F, 0, 1, 0.06F, 0.5F),
         is_cones ? b.angle(limb_head, -1.2F, 0, 1.2F, 0.06F, 0.5F) : none});

    // Views hardly show the pelvis's tilt. This against the back's stiffness lets the back take some 40% of
    // the bend between the trunk and the thighs, as `anatomical_frames` does exactly.
    const float hip_stiffness = is_cones || is_cuboids ? 0 : 0.33F;
    const Term half_shoulders = b.measure("half_shoulders", 0.105F, 0.007F);
    const Term half_hips = b.measure("half_hips", 0.053F, 0.002F);
    for (const int right : {0, 1}) {
      const float s = right == 1 ? -1 : 1;
      const int arm = limb_left_arm + right;
      const int leg = limb_left_leg + right;
      Side& side = sides.at(right);
      side.sign = s;
      side.arm = arm;
      side.leg = leg;
      side.clavicle = b.joint(chest, {none, none, back},
                              {is_cuboids ? none : s * b.angle(arm, -0.25F, 0, 0.6F, 0.04F, 4), none,
                               is_cuboids ? none : -s * b.angle(arm, -0.4F, 0, 0.5F, 0.04F, 4)});
      // At rest the arm is half raised, which keeps both hanging and overhead far from the swing's pole.
      side.shoulder =
          b.joint(side.clavicle, {none, s * half_shoulders, none},
                  {s * b.with_role(aims_limb, b.angle(arm, -1.6F, -0.8F, 2.3F, 0.11F, 0)),
                   -1 * b.with_role(aims_limb, b.angle(arm, -1.3F, 0, 2.4F, 0.13F, 0)),
                   s * b.with_role(aims_far_half, b.angle(arm, -1.9F, -0.2F, 1.7F, 0.18F, 0.05F))},
                  s);
      side.elbow =
          b.joint(side.shoulder, {none, none, -1 * upper_arm},
                  {none, -1 * b.with_role(aims_far_half, b.angle(arm, 0, 0.35F, 2.7F, 0.17F, 0)), none});
      side.hip = b.joint(pelvis, {none, s * half_hips, none},
                         {s * b.with_role(aims_limb, b.angle(leg, -0.7F, 0, 1.6F, 0.06F, 0.05F)),
                          -1 * b.with_role(aims_limb, b.angle(leg, -0.9F, 0, 2.5F, 0.09F, hip_stiffness)),
                          s * b.with_role(aims_far_half, b.angle(leg, -0.9F, 0.1F, 1.1F, 0.1F, 0.3F))});
      side.knee =
          b.joint(side.hip, {none, none, -1 * thigh},
                  {none, b.with_role(aims_far_half, b.angle(leg, -0.05F, 0.1F, 2.7F, 0.12F, 0)), none});
      const bool has_feet = !is_cones && !is_cuboids;
      side.ankle = b.joint(side.knee, {none, none, -1 * shank},
                           {none, has_feet ? b.angle(leg, -1, 0, 1.2F, 0.12F, 0.1F) : none,
                            has_feet ? s * b.angle(leg, -0.6F, 0, 0.7F, 0.05F, 0.3F) : none});

      const auto arm_joints = b.body.landmarks.begin() + (right == 1 ? right_arm : left_arm);
      const auto leg_joints = b.body.landmarks.begin() + (right == 1 ? right_leg : left_leg);
      std::ranges::copy(std::array{ball(side.shoulder, none), ball(side.elbow, none), wrist(side, none)},
                        arm_joints);
      std::ranges::copy(std::array{ball(side.hip, none), ball(side.knee, none), ball(side.ankle, none)},
                        leg_joints);
      const Term sole{stature_value, -0.022F};
      b.body.foot_landmarks[2 * right] = ball(side.ankle, none, {stature_value, -0.025F}, none, sole);
      b.body.foot_landmarks[2 * right + 1] = ball(side.ankle, none, {stature_value, 0.1F}, none, sole);
    }
  }

  [[nodiscard]] Ball wrist(const Side& side, Term radius) const {
    return ball(side.elbow, radius, none, none, -1 * forearm);
  }

  Term back, upper_arm, forearm, thigh, shank;
  int pelvis, chest, head;
  std::array<Side, 2> sides{};
};

void add_head(BodyBuilder& b, const Skeleton& skeleton) {
  const Ball skull{skeleton.head,
                   {b.measure("skull_ahead", 0.005F, 0.008F), none, b.measure("skull_height", 0.11F, 0.01F)},
                   b.measure("skull_radius", 0.05F, 0.005F)};
  b.part({skeleton.head,
          {b.measure("jaw_ahead", 0.02F, 0.008F), none, b.measure("jaw_height", 0.065F, 0.01F)},
          b.radius("jaw", 0.04F)},
         skull);
  b.body.landmarks[head_top_joint] = skull;
}

/// The trunk is wider than it is deep, so it is two columns of capsules side by side.
Body capsule_body() {
  BodyBuilder b(BodyKind::capsules);
  const Skeleton skeleton(b);
  add_head(b, skeleton);
  const Term neck = b.radius("neck", 0.032F);
  b.part(ball(skeleton.chest, neck, none, none, skeleton.back),
         ball(skeleton.head, neck, none, none, {stature_value, 0.05F}));

  const auto trunk_level = [&](const std::string& name, int joint, float radius, float side, float height,
                               float deviation) {
    return Ball{joint,
                {b.measure(name + "_ahead", 0, 0.006F), b.measure(name + "_aside", side, 0.01F),
                 b.measure(name + "_height", height, deviation)},
                b.radius(name, radius)};
  };
  const Ball seat = trunk_level("seat", skeleton.pelvis, 0.062F, 0.035F, 0.01F, 0.008F);
  const Ball waist = trunk_level("waist", skeleton.chest, 0.055F, 0.025F, 0.02F, 0.02F);
  const Ball ribs = trunk_level("ribs", skeleton.chest, 0.062F, 0.035F, 0.15F, 0.015F);
  const Ball collar{skeleton.chest,
                    {none, {stature_value, 0.02F}, b.measure("collar_height", 0.21F, 0.012F)},
                    b.radius("collar", 0.035F)};
  const Term deltoid = b.radius("deltoid", 0.03F);
  const Term elbow = b.radius("elbow", 0.024F);
  const Term wrist = b.radius("wrist", 0.016F);
  const Term hand = b.radius("hand", 0.017F);
  const Term reach = b.measure("reach", 0.225F, 0.012F);
  const Term groin = b.radius("groin", 0.05F);
  const Term knee = b.radius("knee", 0.032F);
  const Term calf = b.radius("calf", 0.034F);
  const Term ankle = b.radius("ankle", 0.021F);
  const Ball heel{0,
                  {b.measure("heel_ahead", -0.01F, 0.008F), none, b.measure("heel_height", -0.02F, 0.005F)},
                  b.radius("heel", 0.022F)};
  const Ball toe{
      0, {b.measure("toe_ahead", 0.1F, 0.012F), none, 1.2F * heel.centre[2]}, b.radius("toe", 0.017F)};

  struct Parts {
    int belly, ribs, forearm, thigh, calf;
  };
  std::array<Parts, 2> parts{};
  for (const int right : {0, 1}) {
    const Skeleton::Side& side = skeleton.sides.at(right);
    const auto mirrored = [&](Ball left) {
      left.centre[1].factor *= side.sign;
      return left;
    };
    const auto on_foot = [&](Ball loose) {
      loose.joint = side.ankle;
      return loose;
    };
    Parts& own = parts.at(right);
    own.belly = b.part(mirrored(seat), mirrored(waist));
    own.ribs = b.part(mirrored(waist), mirrored(ribs));
    b.part(mirrored(collar), ball(side.shoulder, deltoid));
    const int upper_arm = b.part(ball(side.shoulder, deltoid), ball(side.elbow, elbow));
    own.forearm = b.far_half(side.arm, b.part(ball(side.elbow, elbow), skeleton.wrist(side, wrist)));
    const int palm = b.far_half(
        side.arm, b.part(skeleton.wrist(side, wrist), ball(side.elbow, hand, none, none, -1 * reach)));
    std::ranges::copy(std::array{upper_arm, own.forearm, palm}, b.body.model.arms[right]);
    b.body.model.trunk[right] = own.belly;
    b.body.model.trunk[2 + right] = own.ribs;
    own.thigh = b.part(ball(side.hip, groin, none, none, -0.1F * skeleton.thigh), ball(side.knee, knee));
    own.calf = b.far_half(
        side.leg, b.part(ball(side.knee, calf, none, none, -0.2F * skeleton.shank), ball(side.ankle, ankle)));
    b.far_half(side.leg, b.part(on_foot(heel), on_foot(toe)));
  }
  for (const Parts& arm : parts) {
    for (const Parts& trunk : parts) {
      b.keep_apart(arm.forearm, trunk.belly);
      b.keep_apart(arm.forearm, trunk.ribs);
    }
  }
  b.keep_apart(parts[0].thigh, parts[1].thigh);
  b.keep_apart(parts[0].calf, parts[1].calf);
  b.keep_apart(parts[0].forearm, parts[1].forearm);
  return b.body;
}

Body cone_body() {
  BodyBuilder b(BodyKind::cones);
  const Skeleton skeleton(b);
  add_head(b, skeleton);
  const Ball hips{
      skeleton.pelvis, {none, none, b.measure("hips_height", 0.02F, 0.01F)}, b.radius("hips", 0.075F)};
  const int torso = b.part(
      hips,
      {skeleton.chest, {none, none, b.measure("chest_height", 0.15F, 0.015F)}, b.radius("chest", 0.078F)});
  const std::array radii{b.radius("deltoid", 0.03F), b.radius("elbow", 0.024F), b.radius("hand", 0.018F),
                         b.radius("groin", 0.05F),   b.radius("knee", 0.033F),  b.radius("ankle", 0.025F)};
  const Term reach = b.measure("reach", 0.215F, 0.012F);
  std::vector<int> calves;
  for (const Skeleton::Side& side : skeleton.sides) {
    b.part(ball(side.shoulder, radii[0]), ball(side.elbow, radii[1]));
    b.keep_apart(torso, b.far_half(side.arm, b.part(ball(side.elbow, radii[1]),
                                                    ball(side.elbow, radii[2], none, none, -1 * reach))));
    b.part(ball(side.hip, radii[3]), ball(side.knee, radii[4]));
    calves.push_back(b.far_half(
        side.leg,
        b.part(ball(side.knee, radii[4]), ball(side.knee, radii[5], none, none, -1.08F * skeleton.shank))));
  }
  b.keep_apart(calves[0], calves[1]);
  return b.body;
}

Body cuboid_body() {
  constexpr int cuboid_count = 11;
  BodyBuilder b(BodyKind::cuboids);
  b.body.model.cuboids = 1;
  const Skeleton skeleton(b);

  struct Section {
    Term half_width, half_depth;
  };
  const auto section = [&](const std::string& name, float half_width, float half_depth) {
    return Section{b.measure(name + "_half_width", half_width, 0.2F * half_width),
                   b.measure(name + "_half_depth", half_depth, 0.2F * half_depth)};
  };
  const auto cuboid = [&](int joint, Section across, Term from, Term to) {
    const int part = b.part(ball(joint, across.half_depth, none, none, from),
                            ball(joint, across.half_depth, none, none, to));
    Ball* sides = b.body.model.balls + std::ptrdiff_t{2} * (cuboid_count + part);
    sides[0] = ball(joint, none, none, across.half_width, from);
    sides[1] = ball(joint, none, across.half_depth, none, from);
    return part;
  };

  const Section hips = section("hips", 0.08F, 0.052F);
  cuboid(skeleton.pelvis, hips, b.measure("seat_height", -0.04F, 0.015F), {stature_value, 0.09F});
  const Section chest = section("chest", 0.078F, 0.052F);
  const int torso = cuboid(skeleton.chest, chest, none, b.measure("collar_height", 0.225F, 0.012F));
  const Section head = section("head", 0.036F, 0.044F);
  const Term crown = b.measure("crown_height", 0.15F, 0.01F);
  cuboid(skeleton.head, head, {stature_value, -0.02F}, crown);
  b.body.landmarks[head_top_joint] = ball(skeleton.head, none, none, none, crown);

  const std::array limbs{section("upper_arm", 0.023F, 0.023F), section("forearm", 0.017F, 0.017F),
                         section("thigh", 0.036F, 0.038F), section("shank", 0.025F, 0.027F)};
  const Term reach = b.measure("reach", 0.235F, 0.012F);
  const Term sole = b.measure("knee_to_sole", 0.288F, 0.01F);
  std::vector<int> calves;
  for (const Skeleton::Side& side : skeleton.sides) {
    cuboid(side.shoulder, limbs[0], 0.12F * skeleton.upper_arm, -1 * skeleton.upper_arm);
    b.keep_apart(torso, b.far_half(side.arm, cuboid(side.elbow, limbs[1], none, -1 * reach)));
    cuboid(side.hip, limbs[2], none, -1 * skeleton.thigh);
    calves.push_back(b.far_half(side.leg, cuboid(side.knee, limbs[3], none, -1 * sole)));
  }
  b.keep_apart(calves[0], calves[1]);
  return b.body;
}

}  // namespace

Body make_body(BodyKind kind) {
  return kind == BodyKind::capsules ? capsule_body() : kind == BodyKind::cones ? cone_body() : cuboid_body();
}

}  // namespace marey::body
