// Finding a lag of a frame or two from a tracked body: the late view's outlines trail the moving limbs.
// On real silhouettes, `check_views` is too noisy to find so small a lag.
#pragma once

#include "engine/body/outlines.hpp"

namespace marey::body {

class LagFit {
 public:
  explicit LagFit(std::size_t views) : points_(views) {}

  /// `poses` are those of the outlines' frame and of the frames before and after it, in order.
  void add(const BodyModel& model, std::span<const AimedOutline> views,
           const std::array<BodyState, 3>& poses);

  /// 1 for a view that clearly shows a moment later than the others, or -1 for earlier; at most one is not 0.
  [[nodiscard]] std::vector<int> lags() const;

 private:
  struct Point {
    float distance;  ///< From the body's outline, in aimed pixels.
    float speed;     ///< Of that outline towards the point, in aimed pixels a frame.
  };

  static float frames_late(const std::vector<Point>& points);

  std::vector<std::vector<Point>> points_;
};

}  // namespace marey::body
