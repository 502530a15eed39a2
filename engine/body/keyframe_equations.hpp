// The Gauss-Newton equations of a keyframe's pose and shape, in the order of a state's values.
#pragma once

#include <opencv2/core.hpp>

#include "engine/body/shape_fit.hpp"

namespace marey::body {

struct NormalEquations {
  cv::Matx<double, value_slots, value_slots> matrix;
  cv::Matx<double, value_slots, 1> rhs;

  /// Adds weight * (residual + sum of slope * step)^2, over the values with a slope.
  void add(std::span<const std::pair<int, double>> derivatives, double residual, double weight) {
    for (const auto& [row, derivative] : derivatives) {
      rhs(row) -= weight * derivative * residual;
      for (const auto& [column, other] : derivatives) matrix(row, column) += weight * derivative * other;
    }
  }
  void add_prior(int value, double residual, double weight) {
    add(std::array{std::pair{value, 1.0}}, residual, weight);
  }
};

/// Falls for a ray that misses by more than is usual.
double ray_weight(const people::Ray& ray, int marker, Vec3 offset, float stature);

/// Of its outlines, keypoints, soles and joints.
NormalEquations data_equations(const Body& body, const Keyframe& keyframe, bool is_shape_known);

/// Pulls the joints towards neutral, and keeps unobserved values in place.
void add_pose_priors(const Body& body, const BodyState& state, NormalEquations& equations);

/// A prior on human proportions. It decides what outlines cannot, such as where a joint lies inside a limb.
NormalEquations proportion_equations(const Body& body, const BodyState& state, const KnownMeasures& known);

/// The body's misfit repeats from frame to frame, so many keyframes are worth only a few independent ones.
inline double keyframe_weight(std::size_t count) { return 0.25 / std::sqrt(static_cast<double>(count)); }

}  // namespace marey::body
