// For scoring a folder of cases.
#pragma once

#include <fmt/format.h>

#include <set>

#include "bench/bench.hpp"

namespace marey::bench {

/// The cases of one kind in `tune`, in `check`, or with an empty `set` among the older data.
inline std::set<Path> cases_of(const Bench& bench, const std::string& set, const char* kind) {
  return {std::filesystem::directory_iterator(bench.data / set / kind), {}};
}

/// A row with the mean of `score` over those cases, and each case's own.
inline Row mean_row(Row row, const std::set<Path>& cases, const std::function<double(const Path&)>& score) {
  row.value = 0;
  for (const Path& one : cases) {
    const double own = score(one);
    row.value += own / static_cast<double>(cases.size());
    row.detail += fmt::format("{}{} {:.3f}", row.detail.empty() ? "" : ", ", one.filename().string(), own);
  }
  return row;
}

}  // namespace marey::bench
