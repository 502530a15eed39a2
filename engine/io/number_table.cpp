#include "engine/io/number_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/io/text.hpp"

namespace marey {
namespace {

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) {
    cell.erase(0, cell.find_first_not_of(" \t"));
    cell.erase(cell.find_last_not_of(" \t") + 1);
  }
  return cells;
}

struct Header {
  char separator;
  std::size_t width;
  std::vector<std::size_t> places;
};

std::optional<Header> as_header(std::string_view line, const std::vector<std::string>& columns) {
  for (const char separator : {',', ';', '\t'}) {
    const auto names = split_cells(lower_case(std::string(line)), separator);
    Header header{separator, names.size(), {}};
    for (const std::string& column : columns) {
      if (const auto found = std::ranges::find(names, column); found != names.end()) {
        header.places.push_back(found - names.begin());
      }
    }
    if (header.places.size() == columns.size()) return header;
  }
  return std::nullopt;
}

}  // namespace

std::vector<NumberRow> read_number_table(const Path& path, const std::vector<std::string>& columns) {
  const std::string text = read_text_file(path);
  std::optional<Header> header;
  std::vector<NumberRow> rows;
  int number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    ++number;
    if (!header) {
      header = as_header(line, columns);
      continue;
    }

    auto cells = split_cells(line, header->separator);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) continue;
    if (cells.size() > header->width) {
      throw file_error(
          path, fmt::format("line {} has {} cells, but the header has {}; are commas used in its numbers?",
                            number, cells.size(), header->width));
    }
    cells.resize(header->width);
    NumberRow& row = rows.emplace_back(NumberRow{number, {}});
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::string& cell = cells[header->places[column]];
      row.cells.push_back(parse_number(cell, header->separator != ','));
      if (!cell.empty() && !row.cells.back()) {
        throw file_error(
            path, fmt::format("line {}: {} is '{}', which is not a number", number, columns[column], cell));
      }
    }
  }
  if (!header) throw file_error(path, fmt::format("no line names the columns {}", fmt::join(columns, ",")));
  return rows;
}

}  // namespace marey
