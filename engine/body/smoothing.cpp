#include "engine/body/smoothing.hpp"

#include <algorithm>

#include "engine/body/segments.hpp"

namespace marey::body {
namespace {

/// The filter's gain is (1 + u) exp(-u), where u is half the square of angular frequency times deviation.
/// That halves the power at this product of frequency and deviation.
constexpr double cutoff_times_deviation = 0.2337;

constexpr double reach_in_deviations = 4;

}  // namespace

PoseSmoother::PoseSmoother(const Body& body, double cutoff_hz, std::function<void(const PoseRow&)> emit)
    : model_(body.model),
      deviation_s_(cutoff_hz > 0 ? cutoff_times_deviation / cutoff_hz : 0),
      emit_(std::move(emit)) {}

void PoseSmoother::add(const PoseRow& row) {
  if (!row.state || deviation_s_ == 0) {
    finish();
    emit_(row);
    return;
  }
  if (!window_.empty() && row.time_s <= window_.back().row.time_s) finish();

  Sample sample{row, {}};
  std::copy_n(row.state->values, pose_slots, sample.values.begin());
  if (!window_.empty()) {
    const Sample& last = window_.back();
    const Vec3 step =
        rotation_vector(root_orientation(*row.state) * inverse(root_orientation(*last.row.state)));
    for (int axis = 0; axis < 3; ++axis)
      sample.values[root_turn + axis] = last.values[root_turn + axis] + step[axis];
  }
  window_.push_back(sample);
  while (row.time_s - window_[next_].row.time_s > reach_in_deviations * deviation_s_) emit_next();
}

void PoseSmoother::finish() {
  while (next_ < window_.size()) emit_next();
  window_.clear();
  next_ = 0;
}

void PoseSmoother::emit_next() {
  const double time_s = window_[next_].row.time_s;
  for (; time_s - window_.front().row.time_s > reach_in_deviations * deviation_s_; --next_)
    window_.pop_front();

  const Sample& centre = window_[next_++];
  const std::vector<double> weights = weights_at(time_s);
  const auto correction = [&](int dof) {
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i)
      sum += weights[i] * (window_[i].values[dof] - centre.values[dof]);
    return static_cast<float>(sum);
  };

  PoseRow row = centre.row;
  BodyState& state = *row.state;
  const auto [w, v] = turn_by({correction(root_turn), correction(root_turn + 1), correction(root_turn + 2)}) *
                      root_orientation(state);
  std::ranges::copy(std::array{w, v.x, v.y, v.z}, state.root);
  for (int dof = 0; dof < model_.dof_count; ++dof) {
    const Dof& limits = model_.dofs[dof];
    const bool turns_root = dof >= root_turn && dof < root_dofs;
    state.values[dof] =
        turns_root ? 0 : std::clamp(state.values[dof] + correction(dof), limits.least, limits.most);
  }
  emit_(row);
}

/// Each sample's share in the parabola's value at this time; none if too few are near to fit one.
std::vector<double> PoseSmoother::weights_at(double time_s) const {
  const auto offset = [&](const Sample& sample) { return (sample.row.time_s - time_s) / deviation_s_; };
  const auto nearness = [](double t) {
    return std::abs(t) <= reach_in_deviations ? std::exp(-t * t / 2) : 0;
  };
  std::array<double, 5> m{};
  for (const Sample& sample : window_) {
    const double t = offset(sample);
    double term = nearness(t);
    for (double& moment : m) {
      moment += term;
      term *= t;
    }
  }

  // The first row of the inverse of the normal equations, by cofactors.
  const std::array c{m[2] * m[4] - m[3] * m[3], m[2] * m[3] - m[1] * m[4], m[1] * m[3] - m[2] * m[2]};
  const double determinant = m[0] * c[0] + m[1] * c[1] + m[2] * c[2];
  if (determinant <= 1e-9 * m[0] * m[2] * m[4]) return {};
  std::vector<double> weights;
  for (const Sample& sample : window_) {
    const double t = offset(sample);
    weights.push_back(nearness(t) * (c[0] + t * (c[1] + t * c[2])) / determinant);
  }
  return weights;
}

}  // namespace marey::body
