#pragma once

#include "io/files.hpp"
#include "marey/vectors.hpp"

namespace marey::io {

struct MarkerRow {
  std::int64_t number = 0;  ///< As the file has it.
  double time_s = 0;
  std::vector<Vec3> markers;  ///< In metres, with NaN for a blank cell. Fewer if the line ends early.
};

struct MarkerTable {
  std::vector<std::string> names;
  std::vector<MarkerRow> rows;
};

MarkerTable read_trc(const Path& path);

}  // namespace marey::io
