#include "engine/body/rivals.hpp"

#include <numeric>

#include "engine/body/correction.hpp"
#include "engine/body/shape_fit.hpp"

namespace marey::body {
namespace {

/// Between two frames at which rivals start. A wrong stretch is seldom shorter.
constexpr int challenge_interval = 16;
constexpr int min_challenges = 6;

/// In `Fit::mismatch`. A rival's handicap in each frame, so that noise does not replace a track by its like;
/// the sum that it must gain; and the sum by which it may fall behind its best before it is given up.
constexpr float handicap = 0.002F;
constexpr float winning_gain = 0.02F;
constexpr float losing_margin = 0.05F;

/// In `Fit::mismatch` for each metre by which a joint leaps between two frames. Exchanged limbs may fit as
/// well as the right ones, but a track must leap to get to them.
constexpr float leap_cost = 0.1F;

/// `left` is `left_arm` or `left_leg`. The shoulders or the hips stay.
Joints with_limbs_swapped(Joints joints, int left) {
  std::swap_ranges(joints.begin() + left + 1, joints.begin() + left + 3, joints.begin() + left + 4);
  return joints;
}

/// Exchanged arms twist the trunk, and a rival that kept that twist would start far from any good pose.
Joints with_shoulders_over_hips(Joints joints) {
  const Vec3 spine = normalised(joints[neck_joint] - joints[pelvis_joint]);
  const Vec3 hips = joints[left_leg] - joints[right_leg];
  const Vec3 half =
      0.5F * length(joints[left_arm] - joints[right_arm]) * normalised(hips - dot(hips, spine) * spine);
  joints[left_arm] = joints[neck_joint] + half;
  joints[right_arm] = joints[neck_joint] - half;
  return joints;
}

/// Exchanged legs fit their silhouettes only with a twisted trunk or hips, so that counts against them.
float cost_of(const Body& body, const FittedPose& pose) {
  float strain = 0;
  for (int dof = root_dofs; dof < body.model.dof_count; ++dof) {
    const Dof& limits = body.model.dofs[dof];
    strain += limits.stiffness * std::pow(pose.state.values[dof] - limits.neutral, 2.0F);
  }
  return pose.fit.mismatch + 0.01F * strain;
}

class Contest {
 public:
  Contest(const Body& body, PoseFinder& finder, const SilhouettesOf& silhouettes,
          std::vector<FittedPose>& poses)
      : body_(body), finder_(finder), silhouettes_(silhouettes), poses_(poses) {}

  void challenge(int index, const Joints& joints) {
    const BodyState& own = poses_[index].state;
    BodyState start = fit_to_joints(body_, joints, measures_of(body_, own));
    start.key = own.key;
    const FittedPose rival = finder_.refine(start, silhouettes_(index), 2);
    float gain = gain_of(rival, index);
    if (gain < -losing_margin || is_alike(rival, index)) return;

    const std::vector<FittedPose> later = run(rival, index, 1, gain), earlier = run(rival, index, -1, gain);
    if (gain < winning_gain) return;
    poses_[index] = rival;
    std::ranges::copy(later, poses_.begin() + index + 1);
    std::ranges::copy(earlier, std::make_reverse_iterator(poses_.begin() + index));
  }

 private:
  [[nodiscard]] float gain_of(const FittedPose& rival, int index) const {
    return cost_of(body_, poses_[index]) - cost_of(body_, rival) - handicap;
  }

  [[nodiscard]] bool is_alike(const FittedPose& rival, int index) const {
    return max_joint_distance(body_.joints(rival.state), body_.joints(poses_[index].state)) <
           thresholds.max_drift_m;
  }

  [[nodiscard]] float leap_between(const FittedPose& a, const FittedPose& b) const {
    return std::max(max_joint_distance(body_.joints(a.state), body_.joints(b.state)) - thresholds.max_drift_m,
                    0.0F);
  }

  /// Tracks a rival one way, until it has lost or has joined the track. Returns its poses up to where it has
  /// gained the most, and adds that to `total`. A track that is joined or ends keeps all of them, since one
  /// that changed sides on the way would be wrong on either.
  std::vector<FittedPose> run(FittedPose rival, int index, int direction, float& total) {
    std::vector<FittedPose> tracked;
    float gain = 0, best_gain = 0;
    std::size_t best_count = 0;
    for (int at = index + direction; at >= 0 && at < std::ssize(poses_); at += direction) {
      copy_shape(poses_[at].state, rival.state);
      const Buffer<GreySet> images = silhouettes_(at);
      const FittedPose before = rival;
      rival =
          tracked.empty() ? finder_.track_from_rest(rival.state, images) : finder_.track(rival.state, images);
      gain += leap_cost * (leap_between(poses_[at - direction], poses_[at]) - leap_between(before, rival));
      if (is_alike(rival, at)) break;
      tracked.push_back(rival);
      gain += gain_of(rival, at);
      if (gain > best_gain) std::tie(best_gain, best_count) = std::pair(gain, tracked.size());
      if (gain < best_gain - losing_margin) {
        tracked.resize(best_count);
        gain = best_count > 0 ? best_gain : -losing_margin;
        break;
      }
    }
    total += gain;
    return tracked;
  }

  const Body& body_;
  PoseFinder& finder_;
  const SilhouettesOf& silhouettes_;
  std::vector<FittedPose>& poses_;
};

}  // namespace

void challenge_track(const Body& body, PoseFinder& finder, const SilhouettesOf& silhouettes,
                     std::vector<FittedPose>& poses) {
  Contest contest(body, finder, silhouettes, poses);
  const int count = static_cast<int>(poses.size());
  const int challenges = std::max(pieces(count, challenge_interval), std::min(count, min_challenges));
  for (int i = 0; i < challenges; ++i) {
    const int index = (2 * i + 1) * count / (2 * challenges);
    contest.challenge(index, with_limbs_swapped(body.joints(poses[index].state), left_leg));
    const Joints joints = body.joints(poses[index].state);
    contest.challenge(index, i % 3 == 1 ? with_sides_swapped(joints) : with_limbs_swapped(joints, left_arm));
  }

  // The frames that still fit worst are the likeliest to be wrong.
  for (const float share : {1.0F, 0.97F, 0.93F}) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int index) { return cost_of(body, poses[index]); });
    const int index = order[std::lround(share * static_cast<float>(count - 1))];
    const Joints untwisted = with_shoulders_over_hips(body.joints(poses[index].state));
    contest.challenge(index, with_limbs_swapped(untwisted, left_arm));
    contest.challenge(index, untwisted);
  }
}

}  // namespace marey::body
