#include "engine/depth/disparity_range.hpp"

#include <opencv2/core.hpp>

#include "engine/limits.hpp"
#include "marey/parallel.hpp"

namespace marey::depth {
namespace {

/// The coarse disparity where it is confident and smooth over a fair area, in full pixels; NaN elsewhere.
/// Chance matches make only specks.
cv::Mat1f find_surfaces(const CoarseMatch& match) {
  constexpr int min_confidence = 96;
  constexpr std::size_t min_pixels = 32;
  const auto [width, height] = match.disparity.size;
  cv::Mat1f surfaces(height, width, NAN);
  cv::Mat1b is_open(height + 2, width + 2, uchar{0});  // With a closed rim.
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) is_open(y + 1, x + 1) = match.confidence(x, y) >= min_confidence ? 1 : 0;
  }

  const float scale = match.scale();
  std::vector<cv::Point> surface;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (std::exchange(is_open(y + 1, x + 1), 0) == 0) continue;
      surface = {{x, y}};
      for (std::size_t i = 0; i < surface.size(); ++i) {
        const cv::Point at = surface[i];
        for (const cv::Point next :
             {cv::Point(at.x - 1, at.y), {at.x + 1, at.y}, {at.x, at.y - 1}, {at.x, at.y + 1}}) {
          uchar& is_next_open = is_open(next.y + 1, next.x + 1);
          if (is_next_open == 0 ||
              std::abs(match.disparity(next.x, next.y) - match.disparity(at.x, at.y)) > 1)
            continue;
          is_next_open = 0;
          surface.push_back(next);
        }
      }
      if (surface.size() < min_pixels) continue;
      for (const cv::Point at : surface) surfaces(at) = scale * match.disparity(at.x, at.y);
    }
  }
  return surfaces;
}

/// Whether a block's match is real: it is good, and neither of its two ends has another partner nearly as
/// good, as a plain edge or a hidden part of a repeating pattern would.
bool is_real_match(const CoarseMatch& match, cv::Point block, DisparityRange surfaces) {
  constexpr float min_correlation = 0.85F;
  const int x = block.x * block_side, y = block.y * block_side;
  const int disparity = match.blocks(block.x, block.y).disparity;
  const Window<block_side> left(match.left, x, y), right(match.right, x - disparity, y);
  const float correlation = left.correlation(match.right, x - disparity, y);
  if (correlation < min_correlation) return false;

  const float max_rival = correlation - 2 * (1 - correlation) - 0.03F;
  const auto is_rival = [&](int other) {
    return left.correlation(match.right, x - other, y) > max_rival ||
           right.correlation(match.left, x - disparity + other, y) > max_rival;
  };
  // Most rivals lie within the surfaces' range. Elsewhere, the thing's own pattern does not count.
  for (int other = surfaces.min; other <= surfaces.max; ++other) {
    if (is_rival(other)) return false;
  }
  for (int other = -match.left.size.width; other < match.left.size.width; ++other) {
    if (std::abs(other - disparity) > 3 * block_side && !surfaces.contains(other) && is_rival(other))
      return false;
  }
  return true;
}

/// Widens the surfaces' range to the outermost real matches of blocks.
DisparityRange with_small_objects(const CoarseMatch& match, DisparityRange surfaces) {
  std::vector<cv::Point> outside;
  for (int y = 0; y < match.blocks.size.height; ++y) {
    for (int x = 0; x < match.blocks.size.width; ++x) {
      const BlockMatch block = match.blocks(x, y);
      if (block.distance <= max_block_distance && !surfaces.contains(block.disparity))
        outside.emplace_back(x, y);
    }
  }
  const auto disparity_of = [&](cv::Point block) -> int { return match.blocks(block.x, block.y).disparity; };
  std::ranges::stable_sort(outside, std::greater(), [&](cv::Point block) {
    return std::abs(2 * disparity_of(block) - surfaces.min - surfaces.max);
  });
  // Small things are often the nearest, but seldom the farthest, so at that end it takes several blocks.
  int doubted_far_blocks = 2;
  DisparityRange range = surfaces;
  // From the outside in, a batch at a time, since a real match spares checking those within it.
  constexpr int batch = 256;
  std::array<bool, batch> is_real{};
  for (int first = 0; first < std::ssize(outside); first += batch) {
    const int count = std::min(batch, static_cast<int>(outside.size()) - first);
    parallel_for(count, 16, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        const cv::Point block = outside[first + i];
        is_real[i] = !range.contains(disparity_of(block)) && is_real_match(match, block, surfaces);
      }
    });
    for (int i = 0; i < count; ++i) {
      const int disparity = disparity_of(outside[first + i]);
      if (is_real[i] && (disparity > surfaces.max || doubted_far_blocks-- <= 0))
        range = range.joined({disparity, disparity});
    }
  }
  return range;
}

/// From -1 to 1: how much more often the lower of two pixels is nearer than it is farther, as the ground is.
float ground_vote(const cv::Mat1f& surfaces, float min_step) {
  constexpr int rows_apart = 8;
  int nearer = 0, farther = 0;
  for (int y = rows_apart; y < surfaces.rows; ++y) {
    for (int x = 0; x < surfaces.cols; ++x) {
      const float step = surfaces(y, x) - surfaces(y - rows_apart, x);
      nearer += step > min_step ? 1 : 0;
      farther += step < -min_step ? 1 : 0;
    }
  }
  return static_cast<float>(nearer - farther) /
         (static_cast<float>(nearer + farther) + 0.05F * static_cast<float>(surfaces.total()));
}

/// From -1 to 1: how much more often a pixel stands in front of both its sides than behind them, as things
/// do.
float relief_vote(const cv::Mat1f& surfaces, float min_step) {
  int bumps = 0, pits = 0;
  for (const int reach : {8, 16, 32, 64}) {
    for (int y = 0; y < surfaces.rows; ++y) {
      for (int x = reach; x < surfaces.cols - reach; ++x) {
        const float left = surfaces(y, x) - surfaces(y, x - reach),
                    right = surfaces(y, x) - surfaces(y, x + reach);
        bumps += left > min_step && right > min_step ? 1 : 0;
        pits += left < -min_step && right < -min_step ? 1 : 0;
      }
    }
  }
  return static_cast<float>(bumps - pits) / static_cast<float>(bumps + pits + 50);
}

PairOrder judge_order(const cv::Mat1f& surfaces, float scale) {
  // The coarse disparity is good to about a third of its pixel.
  const float noise = std::max(scale / 3, 1.0F);
  int known = 0, positive = 0, negative = 0;
  for (int y = 0; y < surfaces.rows; ++y) {
    for (const float disparity : std::span(surfaces[y], surfaces.cols)) {
      known += std::isnan(disparity) ? 0 : 1;
      positive += disparity > noise ? 1 : 0;
      negative += disparity < -noise ? 1 : 0;
    }
  }
  if (negative <= known / 50) return PairOrder::usual;

  // Real scenes have about as many pits as bumps, so the relief counts only where there is no ground.
  constexpr float min_ground_vote = 0.12F, min_relief_vote = 0.5F;
  const float ground = ground_vote(surfaces, noise);
  if (positive > negative / 20) return ground < -min_ground_vote ? PairOrder::doubtful : PairOrder::usual;
  if (std::abs(ground) > min_ground_vote) return ground > 0 ? PairOrder::converged : PairOrder::swapped;
  const float relief = relief_vote(surfaces, 1.5F * noise);
  if (std::abs(relief) > min_relief_vote) return relief > 0 ? PairOrder::converged : PairOrder::swapped;
  return PairOrder::doubtful;
}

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

SceneDisparities find_scene_disparities(const CoarseMatch& match) {
  const cv::Mat1f surfaces = find_surfaces(match);
  float min = INFINITY, max = -INFINITY;
  for (const float disparity : std::span(surfaces[0], surfaces.total())) {
    min = disparity < min ? disparity : min;
    max = disparity > max ? disparity : max;
  }
  if (min > max) return {};
  return {with_small_objects(match, {cvFloor(min), cvCeil(max)}), judge_order(surfaces, match.scale())};
}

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
