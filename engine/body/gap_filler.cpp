#include "engine/body/gap_filler.hpp"

#include "engine/body/segments.hpp"

namespace marey::body {
namespace {

/// On each side of a gap, the speed is taken over so many rows.
constexpr std::size_t speed_rows = 4;

/// The pose's values, with the root's turn as a rotation vector from `base`.
std::array<float, pose_slots> values_from(Quaternion base, const BodyState& state) {
  std::array<float, pose_slots> values{};
  std::copy_n(state.values, pose_slots, values.begin());
  const Vec3 turn = rotation_vector(root_orientation(state) * inverse(base));
  for (int axis = 0; axis < 3; ++axis) values[root_turn + axis] = turn[axis];
  return values;
}

}  // namespace

void GapFiller::add(const PoseRow& row) {
  if (!row.state && !after_.empty()) finish();
  if (row.state && gap_.empty()) return emit(row);
  (row.state ? after_ : gap_).push_back(row);

  // A row lasts as long as it lies after the one before.
  const bool is_too_long = before_.empty() || gap_.back().time_s - before_.back().time_s > max_gap_s_ * 1.001;
  if (is_too_long || after_.size() == speed_rows) finish();
}

void GapFiller::finish() {
  if (!after_.empty()) fill();
  for (const PoseRow& row : std::exchange(gap_, {})) emit(row);
  for (const PoseRow& row : std::exchange(after_, {})) emit(row);
}

void GapFiller::emit(const PoseRow& row) {
  if (!row.state || row.is_filled) before_.clear();
  if (row.state && !row.is_filled && max_gap_s_ > 0) before_.push_back(row);
  if (before_.size() > speed_rows) before_.pop_front();
  emit_(row);
}

void GapFiller::fill() {
  const Quaternion base = root_orientation(*before_.back().state);
  const std::array ends{&before_.front(), &before_.back(), &after_.front(), &after_.back()};
  std::array<std::array<float, pose_slots>, ends.size()> values{};
  std::ranges::transform(ends, values.begin(),
                         [&](const PoseRow* row) { return values_from(base, *row->state); });
  const double length_s = ends[2]->time_s - ends[1]->time_s;
  if (!(length_s > 0)) return;

  // How far a value would get across the gap at its speed between two ends.
  const auto tangent = [&](int from, int to, int dof) {
    const double apart_s = ends[to]->time_s - ends[from]->time_s;
    return apart_s > 0 ? (values[to][dof] - values[from][dof]) * length_s / apart_s
                       : values[2][dof] - values[1][dof];
  };
  for (PoseRow& row : gap_) {
    const double t = (row.time_s - ends[1]->time_s) / length_s, rest = 1 - t;
    BodyState& state = row.state.emplace(*ends[1]->state);
    for (int dof = 0; dof < model_.dof_count; ++dof) {
      const double value = rest * rest * ((1 + 2 * t) * values[1][dof] + t * tangent(0, 1, dof)) +
                           t * t * ((1 + 2 * rest) * values[2][dof] - rest * tangent(2, 3, dof));
      state.values[dof] =
          std::clamp(static_cast<float>(value), model_.dofs[dof].least, model_.dofs[dof].most);
    }
    float* turn = state.values + root_turn;
    const auto [w, v] = turn_by({turn[0], turn[1], turn[2]}) * base;
    std::ranges::copy(std::array{w, v.x, v.y, v.z}, state.root);
    std::fill_n(turn, 3, 0.0F);
    row.is_filled = true;
  }
}

}  // namespace marey::body
