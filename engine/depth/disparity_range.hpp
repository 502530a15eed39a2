// What a coarse match tells of a pair's disparities: their range, and whether the images are swapped.
#pragma once

#include <deque>
#include <optional>

#include "engine/depth/coarse_match.hpp"

namespace marey::depth {

/// Both ends are included.
struct DisparityRange {
  int min = 0;
  int max = 0;

  [[nodiscard]] int levels() const { return max - min + 1; }
  [[nodiscard]] bool contains(int disparity) const { return disparity >= min && disparity <= max; }
  [[nodiscard]] DisparityRange joined(DisparityRange other) const {
    return {std::min(min, other.min), std::max(max, other.max)};
  }
  friend bool operator==(DisparityRange, DisparityRange) = default;
};

/// Swapping a pair negates its disparities, which turns its scene inside out. But cameras that converge give
/// negative disparities too, so the scene's shape must decide.
enum class PairOrder {
  usual,
  converged,  ///< Hardly any disparity is positive, but the scene looks right.
  doubtful,
  swapped,  ///< Hardly any disparity is positive, and the scene looks inside out.
};

struct SceneDisparities {
  std::optional<DisparityRange> range;  ///< Without any margin. None if nothing matches.
  PairOrder order = PairOrder::usual;
};

SceneDisparities find_scene_disparities(const CoarseMatch& match);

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
