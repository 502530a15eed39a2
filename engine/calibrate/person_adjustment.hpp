// Bundle adjustment of cameras and of a moving skeleton whose bones keep their lengths. The unit of length is
// the stature that ordinary proportions give those bones.
#pragma once

#include "engine/calibrate/person_views.hpp"

namespace marey::calibration {

/// The person at one moment.
struct Skeleton {
  struct View {
    int camera;
    MovingPose seen;
    double assumed_lag;  ///< At which `seen` was interpolated.
    double stature_px;
  };

  double sample;  ///< The time, by the first camera's clock.
  std::vector<View> views{};
  std::array<cv::Vec3d, body_points> points{};
  std::array<bool, body_points> is_located{};  ///< By two views or more.
};

class PersonAdjustment {
 public:
  /// The first camera stays where it is.
  explicit PersonAdjustment(std::vector<PersonCamera> some);

  /// Pairs the views at the present lags, at so many moments at most, and triangulates the joints.
  void gather(std::size_t max_moments);

  /// Returns the mean cost of a keypoint, which is 0 for a perfect fit. Errors of over `tolerance` times the
  /// usual one count less.
  double adjust(int steps, double tolerance);

  /// Where a view's point is projected, less where it is seen.
  [[nodiscard]] cv::Vec2d error_px(const Skeleton::View& view, int point, const cv::Vec3d& at) const;

  /// For each camera, the median distance of its keypoints from the skeleton's, over the stature.
  [[nodiscard]] std::vector<double> misses() const;

  std::vector<PersonCamera> cameras;
  std::vector<Skeleton> skeletons;
  int shared_moments = 0;  ///< Of which `skeletons` are a selection.

  /// A kind of keypoint that `adjust` ignores, on both sides.
  std::optional<int> left_out_point;

 private:
  void locate(Skeleton& skeleton) const;
  void choose_sides(Skeleton& skeleton) const;
  int add_skeleton(LeastSquares& problem, Skeleton& skeleton, double tolerance);

  std::vector<double> bone_lengths_;
  std::vector<double> zooms_;  ///< The logarithm of the factor on each focal length, during `adjust`.
};

}  // namespace marey::calibration
