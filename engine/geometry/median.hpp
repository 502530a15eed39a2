#pragma once

#include <algorithm>
#include <vector>

namespace marey {

/// The value that this share of them lies below. There must be at least one.
inline float quantile(std::vector<float> values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

inline float median(std::vector<float> values) { return quantile(std::move(values), 0.5); }

}  // namespace marey
