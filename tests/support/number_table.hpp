#pragma once

#include "io/number_table.hpp"

namespace marey::test {

/// The numbers in these columns of a CSV file, which must all be there.
inline std::vector<io::NumberRow> read_number_table(const Path& path,
                                                    const std::vector<std::string>& columns) {
  return io::read_text_table(path, columns, columns.size()).numbers();
}

}  // namespace marey::test
