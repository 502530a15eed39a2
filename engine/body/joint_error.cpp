#include "engine/body/joint_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>

namespace marey::body {
namespace {

/// The median time between rows that are in order; infinite for a single row.
double usual_step_s(const std::vector<JointsRow>& rows) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < rows.size(); ++i) steps.push_back(rows[i].time_s - rows[i - 1].time_s);
  std::ranges::sort(steps);
  return steps.empty() ? INFINITY : steps[steps.size() / 2];
}

const JointsRow& nearest_row(const std::vector<JointsRow>& rows, double time_s) {
  const auto later = std::ranges::lower_bound(rows, time_s, {}, &JointsRow::time_s);
  if (later == rows.begin()) return *later;
  return later == rows.end() || time_s - later[-1].time_s < later->time_s - time_s ? later[-1] : *later;
}

struct Axis {
  const char* name;
  Vec3 direction;
};

constexpr std::array<Axis, 6> axes{{{"x", {1, 0, 0}},
                                    {"y", {0, 1, 0}},
                                    {"z", {0, 0, 1}},
                                    {"-x", {-1, 0, 0}},
                                    {"-y", {0, -1, 0}},
                                    {"-z", {0, 0, -1}}}};

std::vector<JointsRow> turned(std::vector<JointsRow> rows, const Axis& x, const Axis& y, const Axis& z) {
  for (JointsRow& row : rows) {
    if (!row.joints) continue;
    for (Vec3& joint : *row.joints)
      joint = {dot(joint, x.direction), dot(joint, y.direction), dot(joint, z.direction)};
  }
  return rows;
}

}  // namespace

JointError joint_error(const std::vector<JointsRow>& result, const std::vector<JointsRow>& truth) {
  std::map<std::int64_t, std::optional<Joints>> found;
  for (const JointsRow& row : result) found[row.frame] = row.joints;

  JointError error;
  int all_count = 0;
  int limb_count = 0;
  for (const JointsRow& row : truth) {
    if (!row.joints) continue;
    const auto& joints = found[row.frame];
    bool lost = false;
    for (std::size_t i = 0; i < joint_names.size(); ++i) {
      const bool is_found = joints && is_known((*joints)[i]);
      if (!is_known((*row.joints)[i]) || (i == head_top_joint && joints && !is_found)) continue;
      const double mm = is_found ? 1000 * length((*joints)[i] - (*row.joints)[i]) : 1000;
      error.is_scored[i] = true;
      error.all_mm += mm;
      ++all_count;
      if (i < left_arm) continue;
      error.limbs_mm += mm;
      ++limb_count;
      lost = lost || mm > 200;
    }
    error.lost_share += lost ? 1 : 0;
    ++error.frames;
  }
  error.all_mm /= std::max(all_count, 1);
  error.limbs_mm /= std::max(limb_count, 1);
  error.lost_share /= std::max(error.frames, 1);
  return error;
}

std::string JointError::describe() const {
  return fmt::format(
      "mean error {:.1f} mm over the {} limb joints and {:.1f} mm over all {}; {:.1f}% of {} frames lost",
      limbs_mm, std::count(is_scored.begin() + left_arm, is_scored.end(), true), all_mm,
      std::ranges::count(is_scored, true), 100 * lost_share, frames);
}

void pair_by_time(std::vector<JointsRow>& result, std::vector<JointsRow>& truth) {
  if (result.empty()) return;
  std::ranges::sort(result, {}, &JointsRow::time_s);
  std::ranges::sort(truth, {}, &JointsRow::time_s);
  for (std::size_t i = 0; i < result.size(); ++i) result[i].frame = static_cast<std::int64_t>(i);

  constexpr double half = 0.51;  // Times are rounded in files.
  const double finer_step_s = std::min(usual_step_s(result), usual_step_s(truth));
  const double result_step_s = result.size() > 1 ? usual_step_s(result) : finer_step_s;
  std::vector<JointsRow> kept;
  for (JointsRow row : truth) {
    const JointsRow& nearest = nearest_row(result, row.time_s);
    const double apart_s = std::abs(nearest.time_s - row.time_s);
    const bool is_paired = apart_s <= half * finer_step_s;
    row.frame = is_paired ? nearest.frame : -1;
    if (is_paired || apart_s > half * result_step_s) kept.push_back(row);
  }
  truth = std::move(kept);
}

TurnedError error_under_best_turn(const std::vector<JointsRow>& result, const std::vector<JointsRow>& truth) {
  std::vector<TurnedError> errors;
  for (const Axis& x : axes) {
    for (const Axis& y : axes) {
      for (const Axis& z : axes) {
        if (dot(cross(x.direction, y.direction), z.direction) <= 0) continue;
        errors.push_back({joint_error(turned(result, x, y, z), truth),
                          fmt::format("({}, {}, {})", x.name, y.name, z.name)});
      }
    }
  }
  return std::ranges::min(errors, {}, [](const TurnedError& tried) { return tried.error.all_mm; });
}

JointError error_after_alignment(std::vector<JointsRow> result, const std::vector<JointsRow>& truth) {
  std::map<std::int64_t, std::optional<Joints>> found;
  for (const JointsRow& row : result) found[row.frame] = row.joints;
  const auto vector_of = [](const Vec3& joint) { return cv::Vec3d(joint[0], joint[1], joint[2]); };

  // Kabsch's method.
  cv::Vec3d from_sum;
  cv::Vec3d to_sum;
  cv::Matx33d products;
  double count = 0;
  for (const JointsRow& row : truth) {
    const auto& joints = found[row.frame];
    for (std::size_t i = 0; joints && row.joints && i < joints->size(); ++i) {
      if (!is_known((*joints)[i]) || !is_known((*row.joints)[i])) continue;
      from_sum += vector_of((*joints)[i]);
      to_sum += vector_of((*row.joints)[i]);
      products += vector_of((*row.joints)[i]) * vector_of((*joints)[i]).t();
      ++count;
    }
  }
  if (count == 0) return joint_error(result, truth);
  cv::Matx31d singular_values;
  cv::Matx33d u;
  cv::Matx33d vt;
  cv::SVD::compute(products - to_sum * from_sum.t() * (1 / count), singular_values, u, vt);
  const cv::Matx33d turn = u * cv::Matx33d::diag({1, 1, cv::determinant(u * vt)}) * vt;

  for (JointsRow& row : result) {
    if (!row.joints) continue;
    for (Vec3& joint : *row.joints) {
      const cv::Vec3f moved = turn * (vector_of(joint) - from_sum / count) + to_sum / count;
      joint = {moved[0], moved[1], moved[2]};
    }
  }
  return joint_error(result, truth);
}

}  // namespace marey::body
