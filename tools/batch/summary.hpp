#pragma once

#include "tools/batch/item.hpp"

namespace marey::tools {

/// A row for each item, and a column for each figure that any of them has.
std::string summary_as_csv(const std::vector<BatchItem>& items);

/// For a terminal.
std::string summary_as_table(const std::vector<BatchItem>& items);

}  // namespace marey::tools
