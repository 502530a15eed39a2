#include "engine/io/trc_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/io/text.hpp"

namespace marey {
namespace {

enum HeaderLine { kind_line, keys_line, values_line, names_line, axes_line, header_lines };

double metres_per_unit(const Path& path, std::string_view keys_text, std::string_view values_text) {
  const auto keys = split_cells(keys_text, '\t');
  const auto values = split_cells(values_text, '\t');
  const std::size_t place = std::ranges::find(keys, "Units") - keys.begin();
  const std::string unit = place < std::min(keys.size(), values.size()) ? lower_case(values[place]) : "";
  if (unit == "m") return 1;
  if (unit == "cm") return 0.01;
  if (unit == "mm") return 0.001;
  throw file_error(path, fmt::format("its Units are '{}', and must be m, cm or mm", unit));
}

}  // namespace

MarkerTable read_trc(const Path& path) {
  const std::string text = read_text_file(path);
  const auto lines = split_lines(text);
  if (lines.size() < header_lines || !lines[kind_line].starts_with("PathFileType") ||
      !lines[names_line].starts_with("Frame#\t"))
    throw file_error(path,
                     "this is not a TRC file: line 1 must start with PathFileType, and line 4 with Frame#");
  const double scale = metres_per_unit(path, lines[keys_line], lines[values_line]);

  MarkerTable table;
  const auto titles = split_cells(lines[names_line], '\t');
  std::copy_if(titles.begin() + 2, titles.end(), std::back_inserter(table.names),
               [](const std::string& title) { return !title.empty(); });

  for (std::size_t line = header_lines; line < lines.size(); ++line) {
    const auto cells = split_cells(lines[line], '\t');
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    const auto number = [&](std::size_t column) -> double {
      if (column >= cells.size() || cells[column].empty()) return NAN;
      if (const auto parsed = parse_number(cells[column], true)) return *parsed;
      throw file_error(path, fmt::format("line {}: '{}' is not a number", line + 1, cells[column]));
    };
    if (!(std::abs(number(0)) < 1e15) || !std::isfinite(number(1)))
      throw file_error(path, fmt::format("line {} has no frame number and time", line + 1));
    MarkerRow& row = table.rows.emplace_back(MarkerRow{std::llround(number(0)), number(1)});
    row.markers.resize(std::min(table.names.size(), cells.size() / 3));
    for (std::size_t i = 0; i < 3 * row.markers.size(); ++i)
      row.markers[i / 3][i % 3] = static_cast<float>(scale * number(2 + i));
  }
  return table;
}

}  // namespace marey
