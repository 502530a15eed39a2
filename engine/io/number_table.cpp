#include "engine/io/number_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "engine/io/text.hpp"

namespace marey {
namespace {

constexpr std::size_t most_table_line_bytes = 256 << 10;

struct Header {
  char separator;
  std::size_t width;
  std::vector<std::size_t> places;  ///< `width` for a column that the file lacks.
};

std::optional<Header> as_header(std::string_view line, const std::vector<std::string>& columns,
                                std::size_t required) {
  for (const char separator : {',', ';', '\t'}) {
    const auto names = split_cells(lower_case(std::string(line)), separator);
    Header header{separator, names.size(), {}};
    for (const std::string& column : columns)
      header.places.push_back(std::ranges::find(names, column) - names.begin());
    if (std::ranges::count(std::span(header.places).first(required), header.width) == 0) return header;
  }
  return std::nullopt;
}

}  // namespace

PartialTable read_partial_table(const Path& path, const std::vector<std::string>& columns,
                                std::size_t required, std::size_t most_rows) {
  const std::string text = read_text_file(path);
  std::optional<Header> header;
  std::vector<NumberRow> rows;
  int number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    ++number;
    if (line.size() > most_table_line_bytes)
      throw file_error(
          path, fmt::format("line {} is past the limit of {} kB", number, most_table_line_bytes >> 10));
    if (!header) {
      header = as_header(line, columns, required);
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
    if (rows.size() == most_rows)
      throw file_error(path, fmt::format("it is past the limit of {} rows", most_rows));
    cells.resize(header->width + 1);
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
  if (!header)
    throw file_error(path, fmt::format("no line names the columns {}",
                                       fmt::join(std::span(columns).first(required), ",")));
  std::vector<bool> has_column;
  for (const std::size_t place : header->places) has_column.push_back(place < header->width);
  return {has_column, std::move(rows)};
}

std::vector<NumberRow> read_number_table(const Path& path, const std::vector<std::string>& columns,
                                         std::size_t most_rows) {
  return read_partial_table(path, columns, columns.size(), most_rows).rows;
}

}  // namespace marey
