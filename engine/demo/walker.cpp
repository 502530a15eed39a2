#include "engine/demo/walker.hpp"

#include <algorithm>

namespace marey::demo {
namespace {

constexpr Bgr skin{140, 175, 225};
constexpr Bgr shirt{60, 70, 200};
constexpr Bgr trousers{120, 75, 45};
constexpr Bgr shoes{45, 45, 50};
constexpr Vec3 up{0, 0, 1};

/// Ahead and to the left, for a part of the body.
struct Heading {
  Vec3 ahead, left;

  explicit Heading(float angle)
      : ahead{std::cos(angle), std::sin(angle), 0}, left{-std::sin(angle), std::cos(angle), 0} {}

  /// Straight down, swung ahead and then out to the left.
  [[nodiscard]] Vec3 hanging(float forwards, float leftwards) const {
    return std::cos(leftwards) * (std::sin(forwards) * ahead - std::cos(forwards) * up) +
           std::sin(leftwards) * left;
  }
};

/// An ellipsoid around the segment between two points, reaching a little past both.
Ellipsoid limb(Vec3 from, Vec3 to, Vec3 left, float width, float depth, Bgr colour) {
  const Vec3 along = normalised(to - from);
  const Vec3 front = normalised(cross(left, along));
  return {0.5F * (from + to), {0.58F * (to - from), width * cross(along, front), depth * front}, colour};
}

Ellipsoid sphere(Vec3 centre, float radius, Bgr colour) {
  return {centre, {{{radius, 0, 0}, {0, radius, 0}, {0, 0, radius}}}, colour};
}

}  // namespace

Figure walker_at(double time_s) {
  constexpr float circle_m = 0.9F;
  constexpr float speed = 1.05F;
  const auto t = static_cast<float>(time_s);
  const float around = speed * t / circle_m;
  const float stride = 5.6F * t;  // The gait's phase, in radians.
  const Heading path(around + 1.5708F);
  const Heading hips(around + 1.5708F - 0.07F * std::sin(stride));
  const Heading shoulders(around + 1.5708F + 0.1F * std::sin(stride));

  Figure figure;
  auto& flesh = figure.flesh;
  const Vec3 pelvis{circle_m * std::cos(around), circle_m * std::sin(around),
                    0.925F + 0.018F * std::cos(2 * stride)};
  const Vec3 spine = normalised(up + 0.06F * path.ahead);
  const Vec3 neck = pelvis + 0.5F * spine;
  const Vec3 head_top = neck + 0.33F * spine;
  figure.joints[body::pelvis_joint] = pelvis;
  figure.joints[body::neck_joint] = neck;
  figure.joints[body::head_top_joint] = head_top;
  flesh.push_back(limb(pelvis - 0.09F * spine, pelvis + 0.14F * spine, hips.left, 0.172F, 0.118F, trousers));
  flesh.push_back(limb(pelvis + 0.04F * spine, pelvis + 0.36F * spine, path.left, 0.145F, 0.105F, shirt));
  flesh.push_back(limb(pelvis + 0.21F * spine, neck + 0.02F * spine, shoulders.left, 0.17F, 0.118F, shirt));
  flesh.push_back(
      limb(neck - 0.17F * shoulders.left, neck + 0.17F * shoulders.left, up, 0.065F, 0.075F, shirt));
  flesh.push_back(limb(neck, neck + 0.18F * spine, path.left, 0.055F, 0.055F, skin));
  const Vec3 face = 0.015F * path.ahead;
  flesh.push_back(
      limb(head_top - 0.22F * spine + 2 * face, head_top - 0.016F * spine, path.left, 0.08F, 0.098F, skin));

  for (const float side : {1.0F, -1.0F}) {
    const float swing = side * std::sin(stride);
    const Vec3 shoulder = neck + 0.185F * side * shoulders.left;
    const Vec3 elbow = shoulder + 0.295F * shoulders.hanging(-0.4F * swing, 0.16F * side);
    const Vec3 forearm = shoulders.hanging(0.5F - 0.62F * swing, 0.05F * side);
    const Vec3 wrist = elbow + 0.258F * forearm;
    std::ranges::copy(std::array{shoulder, elbow, wrist},
                      &figure.joints[side > 0 ? body::left_arm : body::right_arm]);
    flesh.insert(
        flesh.end(),
        {sphere(shoulder, 0.055F, shirt), limb(shoulder, elbow, shoulders.left, 0.047F, 0.05F, shirt),
         sphere(elbow, 0.039F, skin), limb(elbow, wrist, shoulders.left, 0.036F, 0.04F, skin),
         limb(wrist, wrist + 0.14F * forearm, shoulders.left, 0.024F, 0.04F, skin)});

    // The knee bends most as its leg swings forward.
    const float flexion = 0.14F + 0.42F * swing;
    const float lift = std::max(0.0F, side * std::cos(stride + 0.45F));
    const float bend = 0.12F + 0.95F * lift * lift;
    const Vec3 hip = pelvis + 0.092F * side * hips.left;
    const Vec3 knee = hip + 0.435F * path.hanging(flexion, -0.01F * side);
    const Vec3 shank = path.hanging(flexion - bend, 0);
    const Vec3 ankle = knee + 0.43F * shank;
    const Vec3 toes = path.hanging(flexion - bend + 1.55F, 0.12F * side);
    std::ranges::copy(std::array{hip, knee, ankle},
                      &figure.joints[side > 0 ? body::left_leg : body::right_leg]);
    flesh.insert(
        flesh.end(),
        {limb(hip - 0.04F * shank, knee, path.left, 0.082F, 0.088F, trousers), sphere(knee, 0.057F, trousers),
         limb(knee, ankle, path.left, 0.054F, 0.058F, trousers), sphere(ankle, 0.037F, shoes),
         limb(ankle + 0.038F * shank - 0.04F * toes, ankle + 0.045F * shank + 0.18F * toes, path.left, 0.045F,
              0.036F, shoes)});
  }
  return figure;
}

}  // namespace marey::demo
