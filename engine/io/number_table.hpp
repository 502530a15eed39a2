#pragma once

#include <optional>
#include <vector>

#include "engine/io/files.hpp"

namespace marey {

struct NumberRow {
  int line = 0;
  std::vector<std::optional<double>> cells;  ///< In the order asked for; nothing for an empty cell.
};

/// Reads the named columns of a CSV file as people and spreadsheets save it. The header is the first
/// line that has all the names, in any letter case, and it also shows the separator: a comma, a
/// semicolon or a tab. With the latter two, a decimal comma is understood.
std::vector<NumberRow> read_number_table(const Path& path, const std::vector<std::string>& columns,
                                         std::size_t most_rows = SIZE_MAX);

struct PartialTable {
  std::vector<bool> has_column;
  std::vector<NumberRow> rows;
};

/// The same, but only the first `required` columns must be there. A missing column's cells are empty.
PartialTable read_partial_table(const Path& path, const std::vector<std::string>& columns,
                                std::size_t required, std::size_t most_rows = SIZE_MAX);

}  // namespace marey
