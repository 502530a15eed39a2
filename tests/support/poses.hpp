// Made-up poses, with no images behind them.
#pragma once

#include <algorithm>

#include "engine/body/pose_row.hpp"
#include "engine/body/segments.hpp"

namespace marey::test {

inline void set_root(BodyState& state, Quaternion turn) {
  std::ranges::copy(std::array{turn.w, turn.v.x, turn.v.y, turn.v.z}, state.root);
}

/// Cartwheels once a second while turning, as every joint swings through its whole range.
inline BodyState tumbler_at(const body::Body& body, double time_s) {
  const auto t = static_cast<float>(time_s);
  BodyState state = body.standing(1.8F);
  set_root(state, turn_by({0, 0, 0.9F * t}) * turn_by({2 * half_turn * t, 0, 0}));
  std::ranges::copy(std::array{std::sin(t), 2 * std::cos(t), 1.1F, 0.1F, -0.2F, 0.3F}, state.values);
  for (int i = root_dofs; i < body.model.dof_count; ++i) {
    const float phase = (2 + 0.1F * static_cast<float>(i)) * t + static_cast<float>(i);
    state.values[i] = std::lerp(body.model.dofs[i].least, body.model.dofs[i].most, (1 + std::sin(phase)) / 2);
  }
  return state;
}

/// `pose` gives the state at a time.
template <class Pose>
std::vector<body::PoseRow> rows_of(int count, double rate, const Pose& pose, std::int64_t first_frame = 0) {
  std::vector<body::PoseRow> rows;
  for (std::int64_t frame = first_frame; frame < first_frame + count; ++frame) {
    const double time_s = static_cast<double>(frame) / rate;
    rows.push_back({frame, time_s, pose(time_s), 0.9F, {0.1F, 0.2F, 0.3F, 0.4F}});
  }
  return rows;
}

/// The largest distance between like joints; infinite if one is missing.
inline float mm_apart(const Joints& a, const Joints& b) {
  float most = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!body::is_known(a[i]) || !body::is_known(b[i])) return INFINITY;
    most = std::max(most, 1000 * length(a[i] - b[i]));
  }
  return most;
}

}  // namespace marey::test
