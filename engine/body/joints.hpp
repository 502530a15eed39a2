// The 15 joints that every body reports, and their CSV file.
#pragma once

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

/// In metres, in the rig's world frame.
using Joints = std::array<Point3, joint_names.size()>;

struct JointsRow {
  std::int64_t frame = 0;
  double time_s = 0;
  std::optional<Joints> joints;  ///< None when nobody is in view.
  float confidence = 0;
};

std::string joints_csv_header();
std::string joints_csv_row(const JointsRow& row);

/// Reads the frame numbers and the joints.
std::vector<JointsRow> read_joints_csv(const Path& path);

/// Over the frames that have truth, with no alignment. A frame without a pose counts as 1 m, and as lost.
struct JointError {
  double limbs_mm = 0;    ///< Mean over the 12 joints of the limbs.
  double all_mm = 0;      ///< Mean over all 15.
  double lost_share = 0;  ///< Of frames in which a limb's joint is over 200 mm off.
  int frames = 0;

  [[nodiscard]] std::string describe() const;
};

JointError joint_error(const std::vector<JointsRow>& result, const std::vector<JointsRow>& truth);

}  // namespace marey
