#include "engine/depth/range_follower.hpp"

#include "engine/limits.hpp"
#include "marey/stereo.hpp"

namespace marey::depth {
namespace {

/// A survey misses the very ends of slopes, most of all at their near end. A wider margin costs accuracy as
/// well as time, since plain surfaces then find more wrong partners.
DisparityRange with_margin(DisparityRange scene) {
  // Matching takes its levels in steps, and the last part of the margin is not worth another.
  constexpr int levels_a_step = 16;
  const DisparityRange needed{scene.min - 2, scene.max + 3};
  const int spare_levels = pieces(needed.levels(), levels_a_step) * levels_a_step - needed.levels();
  return {needed.min, needed.max + std::min(1 + scene.levels() / 16, spare_levels)};
}

}  // namespace

RangeFollower::RangeFollower(std::optional<int> min, std::optional<int> max) : min_(min), max_(max) {
  const int usual_span = StereoOptions().max_disparity;
  const int first = min.value_or(max && *max <= 0 ? *max - usual_span : 0);
  range_ = within_limits({first, first + usual_span});
}

DisparityRange RangeFollower::within_limits(DisparityRange wanted) const {
  constexpr int max_span = max_volume_levels - 1;
  if (min_) return {*min_, max_.value_or(std::clamp(wanted.max, *min_ + 2, *min_ + max_span))};
  if (max_) return {std::clamp(wanted.min, *max_ - max_span, *max_ - 2), *max_};
  return {wanted.min, std::min(wanted.max, wanted.min + max_span)};
}

void RangeFollower::pass_over(std::optional<DisparityRange> scene) {
  const bool is_covered = !scene || (!recent_.empty() && range_.joined(*scene) == range_);
  for_one_frame_ = is_covered ? std::nullopt : std::optional(within_limits(with_margin(*scene)));
}

void RangeFollower::follow(DisparityRange scene) {
  constexpr std::size_t remembered_frames = 30;
  for_one_frame_.reset();
  recent_.push_back(scene);
  if (recent_.size() > remembered_frames) recent_.pop_front();
  if (recent_.size() == 1) {
    range_ = within_limits(with_margin(scene));
    return;
  }

  DisparityRange seen = scene;
  for (const DisparityRange earlier : recent_) seen = seen.joined(earlier);
  DisparityRange wanted = with_margin(seen);
  // What has come nearer or gone farther may go on doing so.
  if (scene.max >= range_.max) wanted.max += std::max(wanted.levels() / 8, 8);
  if (scene.min <= range_.min) wanted.min -= 4;
  wanted = within_limits(wanted);
  const bool is_too_narrow = (scene.max >= range_.max && wanted.max > range_.max) ||
                             (scene.min <= range_.min && wanted.min < range_.min);
  const bool is_too_wide = range_.levels() > wanted.levels() * 3 / 2 + 16;
  if (is_too_narrow || is_too_wide) range_ = wanted;
}

}  // namespace marey::depth
