// The 15 joints that every body reports, and its heels and toes.
#pragma once

#include <algorithm>
#include <cmath>

#include "marey/body.hpp"

namespace marey::body {

/// Indices into `joint_names`. Each limb's three joints follow one another, from the trunk outwards.
enum JointIndex {
  pelvis_joint = 0,
  neck_joint = 1,
  head_top_joint = 2,
  left_arm = 3,
  right_arm = 6,
  left_leg = 9,
  right_leg = 12
};

inline constexpr std::array foot_names{"left_heel", "left_toe", "right_heel", "right_toe"};
using Feet = std::array<Vec3, foot_names.size()>;

inline constexpr auto exported_names = [] {
  std::array<const char*, joint_names.size() + foot_names.size()> names{};
  std::ranges::copy(foot_names, std::ranges::copy(joint_names, names.begin()).out);
  return names;
}();
using ExportedPoints = std::array<Vec3, exported_names.size()>;

struct Bone {
  enum Side { middle, left, right };
  int from, to;
  Side side;
};

/// The lines of a drawn skeleton. Each starts at a joint of a lower index.
inline constexpr std::array<Bone, 14> bones = [] {
  std::array<Bone, 14> all{
      {{pelvis_joint, neck_joint, Bone::middle}, {neck_joint, head_top_joint, Bone::middle}}};
  for (const int limb : {left_arm, right_arm, left_leg, right_leg}) {
    const Bone::Side side = limb == left_arm || limb == left_leg ? Bone::left : Bone::right;
    all.at(limb - 1) = {limb < left_leg ? neck_joint : pelvis_joint, limb, side};
    all.at(limb) = {limb, limb + 1, side};
    all.at(limb + 1) = {limb + 1, limb + 2, side};
  }
  return all;
}();

inline bool is_known(Vec3 joint) { return std::isfinite(joint.x + joint.y + joint.z); }

inline float max_joint_distance(const Joints& a, const Joints& b) {
  float distance = 0;
  for (std::size_t i = 0; i < a.size(); ++i) distance = std::max(distance, length(a[i] - b[i]));
  return distance;
}

struct JointsRow {
  std::int64_t frame = 0;
  double time_s = 0;
  std::optional<Joints> joints;  ///< None when nobody is in view.
  float confidence = 0;
};

}  // namespace marey::body
