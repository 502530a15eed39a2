#include "io/joints_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/joints_csv.hpp"
#include "io/number_table.hpp"
#include "io/trc_file.hpp"

namespace marey::io {
namespace {

/// As Pose2Sim and OpenPose have them. Their Hip, Neck and Head differ between models, so are not taken.
constexpr std::array<const char*, joint_names.size() - body::left_arm> other_limb_names{
    "LShoulder", "LElbow", "LWrist", "RShoulder", "RElbow", "RWrist",
    "LHip",      "LKnee",  "LAnkle", "RHip",      "RKnee",  "RAnkle"};

std::optional<Joints> completed(Joints joints) {
  const auto put_midway = [&](body::JointIndex middle, body::JointIndex left, body::JointIndex right) {
    if (!body::is_known(joints[middle])) joints[middle] = 0.5F * (joints[left] + joints[right]);
  };
  put_midway(body::pelvis_joint, body::left_leg, body::right_leg);
  put_midway(body::neck_joint, body::left_arm, body::right_arm);
  return std::ranges::any_of(joints, body::is_known) ? std::optional(joints) : std::nullopt;
}

std::vector<body::JointsRow> read_csv_joints(const Path& path) {
  enum { frame_column, time_column, first_coordinate };
  auto columns = coordinate_columns();
  columns.insert(columns.begin(), {"frame", "time_s"});
  const PartialTable table = read_partial_table(path, columns, 1);
  if (std::count(table.has_column.begin() + first_coordinate, table.has_column.end(), true) == 0)
    throw file_error(path, "it has none of the joints, whose columns have names such as left_knee_x");

  std::vector<body::JointsRow> rows;
  for (const auto& [line, cells] : table.rows) {
    if (!(std::abs(cells[frame_column].value_or(NAN)) < 1e15))
      throw file_error(path, fmt::format("line {} has no frame number", line));
    Joints joints{};
    for (std::size_t i = 0; i < 3 * joints.size(); ++i)
      joints[i / 3][i % 3] = static_cast<float>(cells[first_coordinate + i].value_or(NAN));
    rows.push_back({std::llround(*cells[frame_column]), cells[time_column].value_or(NAN), completed(joints)});
  }
  return rows;
}

std::vector<body::JointsRow> read_trc_joints(const Path& path) {
  const MarkerTable table = read_trc(path);
  std::array<std::size_t, joint_names.size()> places{};
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto names_it = [&](const std::string& name) {
      const std::string lower = lower_case(name);
      return lower == joint_names[i] ||
             (i >= body::left_arm && lower == lower_case(other_limb_names[i - body::left_arm]));
    };
    places[i] = std::ranges::find_if(table.names, names_it) - table.names.begin();
  }
  if (std::ranges::min(places) == table.names.size())
    throw file_error(path, "it has none of the joints, whose markers have names such as left_knee or LKnee");

  std::vector<body::JointsRow> rows;
  for (const MarkerRow& row : table.rows) {
    Joints joints{};
    for (std::size_t i = 0; i < joints.size(); ++i)
      joints[i] = places[i] < row.markers.size() ? row.markers[places[i]] : Vec3{NAN, NAN, NAN};
    rows.push_back({row.number - 1, row.time_s, completed(joints)});
  }
  return rows;
}

}  // namespace

std::vector<body::JointsRow> read_joints(const Path& path) {
  return ending_of(path) == ".trc" ? read_trc_joints(path) : read_csv_joints(path);
}

std::map<std::int64_t, Joints> read_corrections(const Path& path) {
  std::map<std::int64_t, Joints> corrections;
  for (const body::JointsRow& row : read_joints(path)) {
    if (row.joints && !corrections.emplace(row.frame, *row.joints).second)
      throw file_error(path, fmt::format("frame {} has two rows", row.frame));
  }
  return corrections;
}

}  // namespace marey::io
