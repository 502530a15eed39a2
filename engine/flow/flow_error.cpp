#include "engine/flow/flow_error.hpp"

#include <fmt/format.h>

#include <cmath>

namespace marey::flow {

void FlowError::add(ImageView<const FlowVector> found, ImageView<const FlowVector> truth) {
  for (int y = 0; y < truth.size.height; ++y) {
    for (int x = 0; x < truth.size.width; ++x) {
      if (std::isnan(truth(x, y).u)) continue;
      const double px = std::hypot(found(x, y).u - truth(x, y).u, found(x, y).v - truth(x, y).v);
      if (std::isnan(px)) {
        ++missing_;
      } else {
        sum_px_ += px;
        ++pixels_;
        over_one_ += px > 1 ? 1 : 0;
        over_three_ += px > 3 ? 1 : 0;
        outliers_ += px > 3 && px > 0.05 * std::hypot(truth(x, y).u, truth(x, y).v) ? 1 : 0;
      }
    }
  }
}

std::string FlowError::describe() const {
  const auto percent = [](std::int64_t part, std::int64_t all) {
    return 100 * static_cast<double>(part) / static_cast<double>(all);
  };
  const std::string left_out = missing_ == 0 ? ""
                                             : fmt::format("; the result marks a further {:.1f}% as unknown",
                                                           percent(missing_, missing_ + pixels_));
  return fmt::format(
      "mean endpoint error {:.3f} px over {} pixels, of which {:.1f}% are over 1 px off and {:.1f}% over 3 "
      "px; {:.2f}% are outliers, over 3 px and 5% off{}",
      mean_px(), pixels_, percent(over_one_, pixels_), percent(over_three_, pixels_), 100 * outlier_share(),
      left_out);
}

}  // namespace marey::flow
