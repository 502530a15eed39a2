#include "io/joints_csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace marey::io {

std::vector<std::string> coordinate_columns() {
  std::vector<std::string> columns;
  for (const char* joint : joint_names) {
    for (const char axis : {'x', 'y', 'z'}) columns.push_back(fmt::format("{}_{}", joint, axis));
  }
  return columns;
}

std::string joints_csv_header() {
  return fmt::format("frame,time_s,{},confidence\n", fmt::join(coordinate_columns(), ","));
}

std::string joints_csv_row(const body::JointsRow& row) {
  std::string text = fmt::format("{},{:.6f},", row.frame, row.time_s);
  if (!row.joints) return text + std::string(3 * joint_names.size(), ',') + "0\n";
  for (const auto& [x, y, z] : *row.joints) text += fmt::format("{:.5f},{:.5f},{:.5f},", x, y, z);
  return text + fmt::format("{:.3f}\n", row.confidence);
}

}  // namespace marey::io
