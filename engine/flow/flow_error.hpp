#pragma once

#include <string>

#include "cl_kernels/records/flow.h"
#include "marey/views.hpp"

namespace marey::flow {

/// Endpoint errors, over the pixels where neither flow is NaN.
class FlowError {
 public:
  /// They are of one size.
  void add(ImageView<const FlowVector> found, ImageView<const FlowVector> truth);

  [[nodiscard]] std::int64_t pixels() const { return pixels_; }
  [[nodiscard]] double mean_px() const { return sum_px_ / static_cast<double>(pixels_); }
  /// KITTI's measure: the share that is off by over 3 px, and by over 5% of the true flow's length.
  [[nodiscard]] double outlier_share() const {
    return static_cast<double>(outliers_) / static_cast<double>(pixels_);
  }
  [[nodiscard]] std::string describe() const;

 private:
  double sum_px_ = 0;
  std::int64_t pixels_ = 0;
  std::int64_t over_one_ = 0;
  std::int64_t over_three_ = 0;
  std::int64_t outliers_ = 0;
  std::int64_t missing_ = 0;  ///< Known only in the truth.
};

}  // namespace marey::flow
