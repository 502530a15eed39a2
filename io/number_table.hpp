#pragma once

#include <optional>
#include <vector>

#include "io/files.hpp"

namespace marey::io {

struct NumberRow {
  int line = 0;
  std::vector<std::optional<double>> cells;  ///< In the order asked for; nothing for an empty cell.
};

struct TextRow {
  int line = 0;
  std::vector<std::string> cells;  ///< In the file's order, up to the last that is not empty.
};

/// A table whose cells are still text. A `column` argument is an index into `names`.
struct TextTable {
  Path path;
  std::vector<std::string> names;
  std::vector<std::optional<std::size_t>> places{};  ///< Each name's column in the file.
  std::size_t width = 0;
  char separator = ',';
  std::vector<TextRow> rows{};

  [[nodiscard]] const std::string& cell(const TextRow& row, std::size_t column) const;

  /// Nothing unless the cell is a number.
  [[nodiscard]] std::optional<double> number(const TextRow& row, std::size_t column) const;

  /// Nothing for an empty cell. Throws if it holds anything but a number.
  [[nodiscard]] std::optional<double> checked_number(const TextRow& row, std::size_t column) const;

  /// The `checked_number` of every row under every name.
  [[nodiscard]] std::vector<NumberRow> numbers() const;
};

/// Reads the named columns of a CSV file as people and spreadsheets save it. The header is the first line
/// that has the first `required` names, in any letter case, and it also shows the separator: a comma, a
/// semicolon or a tab. With the latter two, a decimal comma is understood. Missing columns are empty.
TextTable read_text_table(const Path& path, const std::vector<std::string>& columns, std::size_t required,
                          std::size_t max_rows = SIZE_MAX);

}  // namespace marey::io
