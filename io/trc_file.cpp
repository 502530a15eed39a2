#include "io/trc_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/text.hpp"

namespace marey::io {
namespace {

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

}  // namespace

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

}  // namespace marey::io
