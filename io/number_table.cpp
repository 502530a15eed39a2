#include "io/number_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "io/text.hpp"

namespace marey::io {
namespace {

constexpr std::size_t max_table_line_bytes = 256 << 10;

/// Tries the line as the table's header. Returns whether it has the required names.
bool read_header(std::string_view line, std::size_t required, TextTable& table) {
  for (const char separator : {',', ';', '\t'}) {
    const auto titles = split_cells(lower_case(std::string(line)), separator);
    table.separator = separator;
    table.width = titles.size();
    table.places.clear();
    for (const std::string& name : table.names) {
      const auto title = std::ranges::find(titles, name);
      table.places.push_back(title != titles.end() ? std::optional<std::size_t>(title - titles.begin())
                                                   : std::nullopt);
    }
    if (std::ranges::all_of(std::span(table.places).first(required), &std::optional<std::size_t>::has_value))
      return true;
  }
  return false;
}

/// Removes one row from `text`: a line, or several where a quoted cell holds line breaks.
std::string_view take_row(std::string_view& text, char separator) {
  std::string_view row = take_line(text);
  while (std::ranges::count(row, '"') % 2 == 1 && row.size() <= max_table_line_bytes) {
    const std::size_t opening = row.rfind('"');
    const std::size_t closing = text.substr(0, 1000).find('"');
    if ((opening > 0 && row[opening - 1] != separator) || closing == std::string_view::npos) break;
    if (text.substr(closing + 1).find_first_of(std::string{separator, '\r', '\n'}) != 0 &&
        closing + 1 < text.size())
      break;
    text.remove_prefix(closing);
    row = {row.begin(), take_line(text).end()};
  }
  return row;
}

}  // namespace

const std::string& TextTable::cell(const TextRow& row, std::size_t column) const {
  static const std::string empty;
  const std::size_t place = places.at(column).value_or(row.cells.size());
  return place < row.cells.size() ? row.cells[place] : empty;
}

std::optional<double> TextTable::number(const TextRow& row, std::size_t column) const {
  return parse_number(cell(row, column), separator != ',');
}

std::optional<double> TextTable::checked_number(const TextRow& row, std::size_t column) const {
  const auto value = number(row, column);
  if (value || cell(row, column).empty()) return value;
  throw file_error(path, fmt::format("line {}: {} is '{}', which is not a number", row.line, names[column],
                                     cell(row, column)));
}

std::vector<NumberRow> TextTable::numbers() const {
  std::vector<NumberRow> all;
  for (const TextRow& row : rows) {
    NumberRow& parsed = all.emplace_back(NumberRow{row.line, {}});
    for (std::size_t column = 0; column < names.size(); ++column)
      parsed.cells.push_back(checked_number(row, column));
  }
  return all;
}

TextTable read_text_table(const Path& path, const std::vector<std::string>& columns, std::size_t required,
                          std::size_t max_rows) {
  const std::string text = decode_text(read_text_file(path));
  TextTable table{path, columns};
  bool has_header = false;
  int number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = has_header ? take_row(rest, table.separator) : take_line(rest);
    number += std::max<int>(1, static_cast<int>(split_lines(line).size()));
    if (line.size() > max_table_line_bytes)
      throw file_error(path,
                       fmt::format("line {} is past the limit of {} kB", number, max_table_line_bytes >> 10));
    if (!has_header) {
      has_header = read_header(line, required, table);
      continue;
    }

    auto cells = split_cells(line, table.separator);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) continue;
    if (cells.size() > table.width) {
      throw file_error(
          path, fmt::format("line {} has {} cells, but the header has {}; are commas used in its numbers?",
                            number, cells.size(), table.width));
    }
    if (table.rows.size() == max_rows)
      throw file_error(path, fmt::format("it is past the limit of {} rows", max_rows));
    table.rows.push_back({number, std::move(cells)});
  }
  if (!has_header)
    throw file_error(path, fmt::format("no line names the columns {}",
                                       fmt::join(std::span(columns).first(required), ",")));
  return table;
}

}  // namespace marey::io
