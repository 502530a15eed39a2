#include "engine/body/shape_fit.hpp"

#include <opencv2/core.hpp>

#include "cl_kernels/math/kinematics.h"
#include "engine/ops/body_cues.hpp"
#include "scheduler/parallel.hpp"

namespace marey {
namespace {

using Point2 = std::array<float, 2>;
using Matrix = cv::Matx<double, value_slots, value_slots>;
using Vector = cv::Matx<double, value_slots, 1>;

/// Where coverage crosses a half between neighbouring pixels, on every fourth row and column.
std::vector<Point2> outline_of(GreyImage::ConstView aimed) {
  std::vector<Point2> points;
  const auto crossing = [](int a, int b) -> std::optional<float> {
    if (a == unseen_pixel || b == unseen_pixel || (a > 127) == (b > 127)) return std::nullopt;
    return (127.5F - static_cast<float>(a)) / static_cast<float>(b - a);
  };
  for (int line = 0; line < aimed_side; line += 4) {
    for (int i = 0; i + 1 < aimed_side; ++i) {
      const float across = static_cast<float>(line) + 0.5F;
      const float along = static_cast<float>(i) + 0.5F;
      if (const auto t = crossing(aimed(i, line), aimed(i + 1, line))) points.push_back({along + *t, across});
      if (const auto t = crossing(aimed(line, i), aimed(line, i + 1))) points.push_back({across, along + *t});
    }
  }
  return points;
}

/// The discs of all balls, view by view.
std::vector<math::Sphere> project_balls(const BodyModel& model, const BodyState& state,
                                        const Keyframe& keyframe) {
  const math::Posed posed{&state, state.values, 1};
  std::array<math::Rigid, most_joints> frames{};
  world_from_joints(&model, posed, frames.data());
  const int balls = 2 * model.part_count;
  std::vector<math::Sphere> discs(keyframe.views.size() * balls);
  for (int ball = 0; ball < balls; ++ball) {
    const math::Sphere sphere = ball_in_frames(&model.balls[ball], posed, frames.data());
    for (std::size_t view = 0; view < keyframe.views.size(); ++view) {
      discs[view * balls + ball] = aimed_disc(&keyframe.views[view].aim, sphere);
    }
  }
  return discs;
}

/// Where the body's outline is nearest to a point: on the disc at `t` between two balls.
struct Nearest {
  float distance = 1e9F;  ///< In pixels; negative inside the body.
  std::size_t ball = 0;
  float t = 0;
  Point2 normal{};

  Nearest(Point2 point, std::span<const math::Sphere> discs) {
    for (std::size_t i = 0; i < discs.size(); i += 2) {
      const math::Sphere& a = discs[i];
      const math::Sphere& b = discs[i + 1];
      const Point2 axis{b.centre.x - a.centre.x, b.centre.y - a.centre.y};
      const Point2 to_point{point[0] - a.centre.x, point[1] - a.centre.y};
      const float length2 = axis[0] * axis[0] + axis[1] * axis[1] + 1e-6F;
      const float growth = b.radius - a.radius;
      const float lean = std::abs(to_point[0] * axis[1] - to_point[1] * axis[0]) * growth /
                         std::sqrt(std::max(length2 - growth * growth, 1e-6F));
      const float s =
          std::clamp((to_point[0] * axis[0] + to_point[1] * axis[1] + lean) / length2, 0.0F, 1.0F);
      const Point2 out{to_point[0] - s * axis[0], to_point[1] - s * axis[1]};
      const float from_axis = std::sqrt(out[0] * out[0] + out[1] * out[1]) + 1e-6F;
      if (const float d = from_axis - a.radius - s * growth; d < distance) {
        distance = d, ball = i, t = s, normal = {out[0] / from_axis, out[1] / from_axis};
      }
    }
  }

  /// How far the outline here lies along its normal. Its changes are those of the distance, negated.
  [[nodiscard]] float reach(const math::Sphere* discs) const {
    const auto of = [&](const math::Sphere& d) {
      return normal[0] * d.centre.x + normal[1] * d.centre.y + d.radius;
    };
    return (1 - t) * of(discs[ball]) + t * of(discs[ball + 1]);
  }
};

struct NormalEquations {
  Matrix matrix;
  Vector side;

  /// Adds weight * (residual + sum of slope * step)^2, over the values with a slope.
  void add(std::span<const std::pair<int, double>> slopes, double residual, double weight) {
    for (const auto& [row, slope] : slopes) {
      side(row) -= weight * slope * residual;
      for (const auto& [column, other] : slopes) matrix(row, column) += weight * slope * other;
    }
  }
  void add_pull(int value, double residual, double weight) {
    add(std::array{std::pair{value, 1.0}}, residual, weight);
  }
};

NormalEquations keyframe_equations(const Body& body, const Keyframe& keyframe) {
  constexpr float nudge = 2e-3F;
  const auto discs = project_balls(body.model, keyframe.state, keyframe);
  std::vector<std::vector<math::Sphere>> nudged;
  for (int value = 0; value < pose_slots + std::ssize(body.measures); ++value) {
    BodyState state = keyframe.state;
    state.values[value] += nudge;
    nudged.push_back(project_balls(body.model, state, keyframe));
  }

  // Weights make the loss grow like the distance itself, which is the area between the outlines, and
  // then level off for points that belong to something else.
  NormalEquations equations;
  const std::size_t balls = discs.size() / keyframe.views.size();
  std::vector<std::pair<int, double>> slopes;
  for (std::size_t view = 0; view < keyframe.views.size(); ++view) {
    for (const Point2& point : keyframe.views[view].outline) {
      const Nearest nearest(point, std::span(discs).subspan(view * balls, balls));
      const float reach = nearest.reach(&discs[view * balls]);
      slopes.clear();
      for (int value = 0; value < std::ssize(nudged); ++value) {
        const float slope = (reach - nearest.reach(&nudged[value][view * balls])) / nudge;
        if (slope != 0) slopes.emplace_back(value, slope);
      }
      const double d2 = nearest.distance * nearest.distance;
      equations.add(
          slopes, nearest.distance,
          4.0 / static_cast<double>(keyframe.views.size()) / std::sqrt(1 + d2) / (1 + d2 * d2 / 4096));
    }
  }

  // Joints lean towards neutral, and damping holds what the outlines say nothing about.
  for (int dof = 0; dof < pose_slots; ++dof) {
    const bool exists = dof < body.model.dof_count;
    const Dof& d = body.model.dofs[dof];
    if (exists) equations.add_pull(dof, keyframe.state.values[dof] - d.neutral, 400 * d.stiffness);
    equations.add_pull(dof, 0, exists ? 0.5 / (d.spread * d.spread) : 1);
  }
  return equations;
}

/// People's proportions, which settle what outlines cannot: where a joint lies inside a limb.
NormalEquations proportion_equations(const Body& body, const BodyState& state) {
  NormalEquations equations;
  const double stature = state.values[stature_value];
  for (int i = 0; i < shape_slots; ++i) {
    equations.add_pull(pose_slots + i, 0, 1e3);
    if (i == 0 || i >= std::ssize(body.measures)) continue;
    const Measure& measure = body.measures[i];
    equations.add(
        std::array<std::pair<int, double>, 2>{{{pose_slots + i, 1}, {stature_value, -measure.mean}}},
        state.values[pose_slots + i] - measure.mean * stature, std::pow(measure.deviation * stature, -2));
  }
  return equations;
}

}  // namespace

Keyframe::Keyframe(const BodyState& pose, const GreySet::ConstView& silhouettes, const Studio& studio)
    : state(pose) {
  const int count = static_cast<int>(studio.cameras.size());
  const Size size{aimed_side, count * aimed_side};
  std::vector<std::uint8_t> pixels(size.area());
  std::vector<Aim> aims(count);
  std::vector<std::vector<std::byte>> scratch;
  HostContext host(scratch);
  const GreyImage::View aimed{pixels.data(), size};
  AimViews{studio.up}.on_host(host, silhouettes, studio.cameras, pose, aimed, aims);
  for (int view = 0; view < count; ++view) {
    views.push_back({aims[view], outline_of({aimed.row(view * aimed_side), {aimed_side, aimed_side}})});
  }
}

void copy_shape(const BodyState& from, BodyState& to) {
  std::copy_n(from.values + pose_slots, shape_slots, to.values + pose_slots);
}

void fit_shape(const Body& body, std::span<Keyframe> keyframes, int iterations) {
  const cv::Range pose(0, pose_slots);
  const cv::Range shape(pose_slots, value_slots);
  const int count = static_cast<int>(keyframes.size());
  BodyState fitted = keyframes.front().state;
  for (Keyframe& keyframe : keyframes) copy_shape(fitted, keyframe.state);

  // The body's misfit repeats from frame to frame, so many frames are worth only a few independent ones.
  const double frame_weight = 0.25 / std::sqrt(count);

  for (int iteration = 0; iteration < iterations; ++iteration) {
    // Eliminate each pose: its step is column 0 of `response`, less the other columns times the shape's step.
    std::vector<cv::Mat> responses(count);
    std::vector<cv::Mat> reduced(count);
    const auto with_side_first = [&](const NormalEquations& equations) {
      cv::Mat joined;
      cv::hconcat(cv::Mat(equations.side), cv::Mat(equations.matrix).colRange(shape), joined);
      return joined;
    };
    parallel_for(count, 1, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        const NormalEquations equations = keyframe_equations(body, keyframes[i]);
        const cv::Mat matrix(equations.matrix);
        const cv::Mat joined = with_side_first(equations);
        cv::solve(matrix(pose, pose), joined.rowRange(pose), responses[i], cv::DECOMP_CHOLESKY);
        reduced[i] = joined.rowRange(shape) - matrix(shape, pose) * responses[i];
      }
    });
    cv::Mat system = with_side_first(proportion_equations(body, fitted)).rowRange(shape);
    for (const cv::Mat& part : reduced) system += frame_weight * part;
    cv::Mat step;
    if (!cv::solve(system.colRange(1, system.cols), system.col(0), step, cv::DECOMP_CHOLESKY)) return;

    // No measure may leave the range that people have.
    float* measures = fitted.values + pose_slots;
    measures[0] = std::clamp(measures[0] + static_cast<float>(step.at<double>(0)), 0.5F, 2.6F);
    for (int i = 1; i < std::ssize(body.measures); ++i) {
      const auto [mean, deviation] = body.measures[i];
      measures[i] = std::clamp(measures[i] + static_cast<float>(step.at<double>(i)),
                               (mean - 4 * deviation) * measures[0], (mean + 5 * deviation) * measures[0]);
    }
    for (int i = 0; i < count; ++i) {
      const cv::Mat pose_step = responses[i].col(0) - responses[i].colRange(1, system.cols) * step;
      BodyState& state = keyframes[i].state;
      copy_shape(fitted, state);
      for (int dof = 0; dof < body.model.dof_count; ++dof) {
        const Dof& d = body.model.dofs[dof];
        state.values[dof] =
            std::clamp(state.values[dof] + static_cast<float>(pose_step.at<double>(dof)), d.least, d.most);
      }
    }
  }
}

std::vector<float> outline_distances_m(const Body& body, const Keyframe& keyframe) {
  const auto discs = project_balls(body.model, keyframe.state, keyframe);
  const std::size_t balls = discs.size() / keyframe.views.size();
  std::vector<float> medians;
  for (std::size_t view = 0; view < keyframe.views.size(); ++view) {
    const auto own = std::span(discs).subspan(view * balls, balls);
    std::vector<float> distances;
    for (const Point2& point : keyframe.views[view].outline)
      distances.push_back(std::abs(Nearest(point, own).distance));
    std::ranges::sort(distances);
    const float metres_per_pixel = own.front().centre.z / keyframe.views[view].aim.focal;
    medians.push_back(distances.empty() ? -1 : distances[distances.size() / 2] * metres_per_pixel);
  }
  return medians;
}

}  // namespace marey
