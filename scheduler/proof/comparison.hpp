// Compares the numbers that an operation's two bodies have written.
#pragma once

#include "marey/operation.hpp"

namespace marey::detail {

/// A number is far off beyond so many times its tolerance.
inline constexpr double far_tolerances = 10;

/// One output, or one field of its records. Each is judged on its own, so that many equal numbers cannot hide
/// a field that is wrong.
struct ColumnDifference {
  Agreement agreement{};
  std::size_t count = 0;
  std::size_t outliers = 0;      ///< Beyond the tolerance, or in an item that only one list has.
  std::size_t far_outliers = 0;  ///< Those of them that rounding alone cannot explain.
  std::size_t nans = 0;          ///< That both have. They count as equal.
  double worst = 0;
  bool overflows_differ = false;

  [[nodiscard]] double allowed_outliers() const { return (1 - agreement.share) * static_cast<double>(count); }
  [[nodiscard]] bool agrees() const {
    return !overflows_differ && static_cast<double>(outliers) <= allowed_outliers() + 1e-9;
  }
};

/// The columns of the outputs, in order. `agreements` has one entry for all columns, or one for each.
std::vector<ColumnDifference> compare_outputs(std::span<const Numbers> expected,
                                              std::span<const Numbers> found,
                                              std::span<const Agreement> agreements);

/// Whether a value has so much in it that one number throughout would fail to agree with it.
bool has_content(const Numbers& value, Agreement agreement = Agreement::exact());

}  // namespace marey::detail
