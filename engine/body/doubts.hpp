// Warnings that name the frames of a capture which should be distrusted.
#pragma once

#include <string>
#include <vector>

#include "engine/body/pose_row.hpp"

namespace marey::body {

bool fits_poorly(const PoseRow& row);

/// Of a body that fits as a whole, in the order of the row's confidences.
std::array<bool, judged_limbs> doubtful_limbs(const PoseRow& row);

/// A few words on what to distrust in one row; none if all is well.
std::string describe_doubt(const PoseRow& row);

class Doubts {
 public:
  /// Rows come in order.
  void add(const PoseRow& row);

  /// A line for each kind of doubt that came up, with its first few ranges of frames.
  [[nodiscard]] std::vector<std::string> describe() const;

 private:
  struct FrameRanges {
    void add(std::int64_t frame);
    [[nodiscard]] std::string describe() const;

    std::vector<std::pair<std::int64_t, std::int64_t>> listed;  ///< First and last.
    std::int64_t unlisted = 0;
  };

  FrameRanges nobody_;
  FrameRanges filled_;
  FrameRanges poor_fit_;
  std::array<FrameRanges, judged_limbs> limbs_;
};

}  // namespace marey::body
