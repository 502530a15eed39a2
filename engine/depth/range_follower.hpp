#pragma once

#include <deque>

#include "engine/depth/disparity_range.hpp"

namespace marey::depth {

/// The range to match each frame of a clip over. It always covers the frame, and changes seldom, since a new
/// range needs a new graph.
class RangeFollower {
 public:
  /// An end that is given is fixed.
  RangeFollower(std::optional<int> min, std::optional<int> max);

  /// Before any frame, it is a guess.
  [[nodiscard]] DisparityRange range() const { return for_one_frame_.value_or(range_); }

  /// Takes the disparities of the next frame's scene.
  void follow(DisparityRange scene);

  /// The same for a frame that is blank or may be no pair. It does not affect later ranges.
  void pass_over(std::optional<DisparityRange> scene);

  /// The next frame does not follow the last.
  void forget() { recent_.clear(); }

 private:
  [[nodiscard]] DisparityRange within_limits(DisparityRange wanted) const;

  std::optional<int> min_, max_;
  DisparityRange range_;
  std::optional<DisparityRange> for_one_frame_;
  std::deque<DisparityRange> recent_;
};

}  // namespace marey::depth
