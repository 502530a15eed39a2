#include "engine/body/joints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/geometry/vectors.hpp"
#include "engine/io/number_table.hpp"

namespace marey {
namespace {

std::vector<std::string> coordinate_columns() {
  std::vector<std::string> columns;
  for (const char* joint : joint_names) {
    for (const char axis : {'x', 'y', 'z'}) columns.push_back(fmt::format("{}_{}", joint, axis));
  }
  return columns;
}

}  // namespace

std::string joints_csv_header() {
  return fmt::format("frame,time_s,{},confidence\n", fmt::join(coordinate_columns(), ","));
}

std::string joints_csv_row(const JointsRow& row) {
  std::string text = fmt::format("{},{:.6f},", row.frame, row.time_s);
  if (!row.joints) return text + std::string(3 * joint_names.size(), ',') + "0\n";
  for (const Point3& joint : *row.joints) text += fmt::format("{:.5f},", fmt::join(joint, ","));
  return text + fmt::format("{:.3f}\n", row.confidence);
}

std::vector<JointsRow> read_joints_csv(const Path& path) {
  auto columns = coordinate_columns();
  columns.emplace_back("frame");
  std::vector<JointsRow> rows;
  for (const auto& [line, cells] : read_number_table(path, columns)) {
    if (!(std::abs(cells.back().value_or(NAN)) < 1e15))
      throw file_error(path, fmt::format("line {} has no frame number", line));
    JointsRow& row = rows.emplace_back(JointsRow{.frame = std::llround(*cells.back())});
    if (!std::ranges::all_of(cells, [](const auto& cell) { return cell.has_value(); })) continue;
    row.joints.emplace();
    for (std::size_t i = 0; i + 1 < cells.size(); ++i)
      (*row.joints)[i / 3][i % 3] = static_cast<float>(*cells[i]);
  }
  return rows;
}

JointError joint_error(const std::vector<JointsRow>& result, const std::vector<JointsRow>& truth) {
  std::map<std::int64_t, std::optional<Joints>> found;
  for (const JointsRow& row : result) found[row.frame] = row.joints;

  JointError error;
  for (const JointsRow& row : truth) {
    if (!row.joints) continue;
    const auto& joints = found[row.frame];
    bool lost = false;
    for (std::size_t i = 0; i < joint_names.size(); ++i) {
      const double mm =
          joints ? 1000 * length(math::vec3((*joints)[i]) - math::vec3((*row.joints)[i])) : 1000;
      error.all_mm += mm / joint_names.size();
      if (i < left_arm) continue;
      error.limbs_mm += mm / (joint_names.size() - left_arm);
      lost = lost || mm > 200;
    }
    error.lost_share += lost ? 1 : 0;
    ++error.frames;
  }
  for (double* mean : {&error.limbs_mm, &error.all_mm, &error.lost_share}) *mean /= std::max(error.frames, 1);
  return error;
}

std::string JointError::describe() const {
  return fmt::format(
      "mean error {:.1f} mm over the 12 limb joints and {:.1f} mm over all 15; {:.1f}% of {} frames lost",
      limbs_mm, all_mm, 100 * lost_share, frames);
}

}  // namespace marey
