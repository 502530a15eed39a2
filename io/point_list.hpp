#pragma once

#include <array>

#include "io/files.hpp"
#include "marey/views.hpp"

namespace marey::io {

struct PointList {
  std::vector<std::array<double, 2>> points;
  std::vector<std::string> warnings;  ///< One for each row that is left out as totals, or may be totals.
};

/// Reads the columns x and y of a CSV file, without a spreadsheet's rows of sums or means.
PointList read_point_list(const Path& path, Size frame);

}  // namespace marey::io
