#include "io/joints_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/joints_csv.hpp"
#include "io/number_table.hpp"
#include "io/text.hpp"
#include "marey/vectors.hpp"

namespace marey::io {
namespace {

struct MarkerRow {
  std::int64_t number = 0;  ///< As the file has it.
  double time_s = 0;
  std::vector<Vec3> markers;  ///< In metres, with NaN for a blank cell. Fewer if the line ends early.
};

struct MarkerTable {
  std::vector<std::string> names;
  std::vector<MarkerRow> rows;
};

/// A line's cells, trimmed. The separator is a tab, unless a spreadsheet or an editor has replaced it.
std::vector<std::string> trc_cells(std::string_view line, char separator) {
  if (separator != ' ') return split_cells(line, separator);
  const auto words = split_words(line);
  return {words.begin(), words.end()};
}

std::vector<std::string> without_blanks(std::vector<std::string> cells) {
  std::erase(cells, "");
  return cells;
}

/// Programs pad the header's values with blanks and tabs, so the unit need not stand below its key. It is
/// the first value that is no number.
double metres_per_unit(const Path& path, std::string_view values, char separator) {
  static const std::map<std::string, double> units{
      {"m", 1},       {"meters", 1},          {"metres", 1},
      {"cm", 0.01},   {"centimeters", 0.01},  {"centimetres", 0.01},
      {"mm", 0.001},  {"millimeters", 0.001}, {"millimetres", 0.001},
      {"in", 0.0254}, {"inch", 0.0254},       {"inches", 0.0254}};
  for (const std::string& cell : trc_cells(values, separator)) {
    for (const std::string_view word : split_words(cell)) {
      const std::string unit = lower_case(std::string(word));
      if (units.contains(unit)) return units.at(unit);
      if (!parse_number(unit, true))
        throw file_error(path, fmt::format("its Units are '{}', and must be m, cm, mm or in", word));
    }
  }
  throw file_error(path, "its header gives no Units, which must be m, cm, mm or in");
}

/// The first line from `begin` on that holds `key` in any letter case, within the file's first 20 lines.
std::size_t header_line(const Path& path, const std::vector<std::string_view>& lines, std::size_t begin,
                        const std::string& key) {
  constexpr std::size_t max_header_lines = 20;
  for (std::size_t line = begin; line < std::min(lines.size(), max_header_lines); ++line) {
    if (lower_case(std::string(lines[line])).find(lower_case(key)) != std::string::npos) return line;
  }
  throw file_error(path, fmt::format("this is not a TRC file: its header has no {}", key));
}

MarkerRow marker_row(const Path& path, std::size_t line, std::vector<std::string> cells, std::size_t markers,
                     double scale) {
  // A blank cell is a gap, unless the row is complete without it.
  if (auto filled = without_blanks(cells); filled.size() == 2 + 3 * markers) cells = std::move(filled);
  const auto number = [&](std::size_t column) -> double {
    if (column >= cells.size() || cells[column].empty()) return NAN;
    if (const auto parsed = parse_number(cells[column], true)) return *parsed;
    throw file_error(path, fmt::format("line {}: '{}' is not a number", line + 1, cells[column]));
  };
  if (!(std::abs(number(0)) < 1e15) || !std::isfinite(number(1)))
    throw file_error(path, fmt::format("line {} has no frame number and time", line + 1));
  MarkerRow row{std::llround(number(0)), number(1)};
  row.markers.resize(std::min(markers, cells.size() / 3));
  for (std::size_t i = 0; i < 3 * row.markers.size(); ++i)
    row.markers[i / 3][i % 3] = static_cast<float>(scale * number(2 + i));
  return row;
}

MarkerTable read_trc(const Path& path) {
  const std::string text = decode_text(read_text_file(path));
  const auto lines = split_lines(text);
  const std::size_t keys_line =
      header_line(path, lines, header_line(path, lines, 0, "PathFileType") + 1, "Units");
  const std::size_t names_line = header_line(path, lines, keys_line + 1, "Frame#");
  const std::size_t first_separator = lines[names_line].find_first_of("\t;,");
  const char separator = first_separator != std::string_view::npos ? lines[names_line][first_separator] : ' ';
  const double scale = metres_per_unit(path, {lines[keys_line].end(), lines[names_line].begin()}, separator);

  MarkerTable table;
  const auto titles = without_blanks(trc_cells(lines[names_line], separator));
  if (titles.size() > 2) table.names.assign(titles.begin() + 2, titles.end());
  for (std::size_t line = names_line + 1; line < lines.size(); ++line) {
    auto cells = trc_cells(lines[line], separator);
    const auto first = std::ranges::find_if_not(cells, &std::string::empty);
    if (first == cells.end()) continue;
    if (table.rows.empty() && first->find_first_of("Xx") != std::string::npos) continue;  // X1, Y1, Z1...
    if (separator == ' ' && cells.size() != 2 + 3 * table.names.size()) {
      throw file_error(path, fmt::format("line {} does not have three numbers for each marker, and no tabs "
                                         "show which are missing",
                                         line + 1));
    }
    table.rows.push_back(marker_row(path, line, std::move(cells), table.names.size(), scale));
  }
  return table;
}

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
  const TextTable table = read_text_table(path, columns, 1);
  const std::vector<NumberRow> numbers = table.numbers();
  if (std::none_of(table.places.begin() + first_coordinate, table.places.end(),
                   [](const auto& place) { return place.has_value(); }))
    throw file_error(path, "it has none of the joints, whose columns have names such as left_knee_x");

  std::vector<body::JointsRow> rows;
  for (const auto& [line, cells] : numbers) {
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
