// The 15 joints that every body reports, and their CSV file.
#pragma once

#include <cmath>

#include "engine/geometry/rig.hpp"
#include "engine/io/files.hpp"

namespace marey {

inline constexpr std::array joint_names{"pelvis",      "neck",       "head_top",       "left_shoulder",
                                        "left_elbow",  "left_wrist", "right_shoulder", "right_elbow",
                                        "right_wrist", "left_hip",   "left_knee",      "left_ankle",
                                        "right_hip",   "right_knee", "right_ankle"};

/// Places in `joint_names`. Each limb's three joints follow one another, from the trunk outwards.
enum JointPlace {
  pelvis_joint = 0,
  neck_joint = 1,
  head_top_joint = 2,
  left_arm = 3,
  right_arm = 6,
  left_leg = 9,
  right_leg = 12
};

/// In metres, in the rig's world frame. A joint that a file lacks is NaN.
using Joints = std::array<Point3, joint_names.size()>;

inline bool is_known(const Point3& joint) { return std::isfinite(joint[0] + joint[1] + joint[2]); }

struct JointsRow {
  std::int64_t frame = 0;
  double time_s = 0;
  std::optional<Joints> joints;  ///< None when nobody is in view.
  float confidence = 0;
};

/// pelvis_x, pelvis_y and so on.
std::vector<std::string> coordinate_columns();

std::string joints_csv_header();
std::string joints_csv_row(const JointsRow& row);

}  // namespace marey
