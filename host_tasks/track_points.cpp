// Pyramidal Lucas-Kanade. A thread tracks one point at a time. It copies the window, with a rim of one pixel,
// into one array without gaps between the rows, so that hardly a lane is idle.
#include "cl_kernels/math/lucas_kanade.h"
#include "cl_kernels/math/pyramid.h"
#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

Grey level_of(Grey base, int index) {
  const PyramidLevel level = pyramid_level(base.size.width, base.size.height, index);
  return {base.data + level.offset, {level.width, level.height}};
}

class PointTracker {
 public:
  PointTracker(int window, LkSettings settings)
      : window_(window),
        side_(window + 2),
        length_(padded(window * side_ - 2)),
        settings_(settings),
        bytes_(thread_scratch<uchar>(padded(side_ * side_))),
        patch_(thread_scratch<float>(padded(side_ * side_) + 2 * lanes + 2 * length_)),
        all_weights_(patch_ + padded(side_ * side_) + 2 * lanes),
        cut_weights_(all_weights_ + length_),
        template_(thread_scratch<Sample>(length_ / lanes)) {
    std::fill(patch_, cut_weights_, 0.0f);
    const auto weight = [=](int i) { return lk_weight(splat(to_real(i - window / 2)), window)[0]; };
    for (int y = 0; y < window; ++y) {
      for (int x = 0; x < window; ++x) all_weights_[y * side_ + x] = weight(x) * weight(y);
    }
  }

  Track track(Track track, Grey previous, Grey current) {
    const auto [width, height] = current.size;
    track = lk_begin(track, width, height);
    if (track.status != track_ok || track.age <= 0) return track;
    for (int level = 0; level < min(settings_.levels, 2); ++level) {
      prefetch(level_of(previous, level), to_whole(track.x) >> level, to_whole(track.y) >> level);
      prefetch(level_of(current, level), to_whole(track.x) >> level, to_whole(track.y) >> level);
    }
    const LkSearch found = search(previous, current, track.x, track.y);
    track = lk_check_forward(track, found, model_, settings_, width, height);
    if (track.status == track_ok && settings_.most_return_px > 0.0f) {
      track = lk_check_backward(track, search(current, previous, track.x + track.dx, track.y + track.dy),
                                settings_);
    }
    return lk_finish(track);
  }

 private:
  /// The template and its gradient, each times the weight.
  struct Sample {
    real t, gx, gy;
  };

  LkSearch search(Grey from, Grey to, float start_x, float start_y) {
    LkSearch found{};
    for (int l = settings_.levels; l >= 0; --l) {
      const Grey source = level_of(from, l);
      const Grey target = level_of(to, l);
      const float x = to_real(lk_anchor(start_x, l, source.size.width));
      const float y = to_real(lk_anchor(start_y, l, source.size.height));
      const float bias = source(to_whole(x), to_whole(y));
      if (l == 0) {
        load_template<true>(source, to_whole(x), to_whole(y), bias);
      } else {
        load_template<false>(source, to_whole(x), to_whole(y), bias);
      }
      found = lk_enter_level(found, model_.usable);
      for (int iteration = 0, left = 0, top = 0; iteration < settings_.iterations && found.settled == 0;
           ++iteration) {
        const float at_x = x + found.dx, at_y = y + found.dy;
        const int column = to_whole(floor(at_x)) - window_ / 2, row = to_whole(floor(at_y)) - window_ / 2;
        if (iteration == 0 || column != left || row != top)
          load_patch(target, left = column, top = row, bias);
        float sums[match_sum_count];
        match(at_x - floor(at_x), at_y - floor(at_y), sums);
        found = lk_step(found, model_, sums, bias, l);
      }
    }
    return found;
  }

  /// The finest levels come last, and do not fit the cache.
  void prefetch(Grey image, int x, int y) const {
    for (int row = max(y - side_ / 2, 0); row <= min(y + side_ / 2, image.size.height - 1); ++row)
      __builtin_prefetch(image.row(row) + x, 0, 2);
  }

  /// The image's border is repeated beyond it.
  void load_patch(Grey image, int left, int top, float bias) const {
    const int side = side_;
    const auto [width, height] = image.size;
    if (left >= 0 && top >= 0 && left + side <= width && top + side <= height) {
      // Each row overwrites the excess of the one before.
      const uchar* from = &image(left, top);
      float* to = patch_;
      for (int y = 0; y < side; ++y, from += image.stride, to += side) {
        for (int x = 0; x < side; x += lanes) store(to + x, load(from + x) - bias);
      }
      return;
    }
    const int before = clamp(-left, 0, side), within = clamp(width - left, 0, side) - before;
    uchar* to = bytes_;
    for (int y = 0; y < side; ++y, to += side) {
      const uchar* from = image.row(clamp(top + y, 0, height - 1));
      std::memset(to, from[0], before);
      std::memcpy(to + before, from + clamp(left, 0, width - 1), within);
      std::memset(to + before + within, from[width - 1], side - before - within);
    }
    const uchar* const bytes = bytes_;
    float* const patch = patch_;
    for (int i = 0; i < side * side; i += lanes) store(patch + i, load(bytes + i) - bias);
  }

  /// Samples beyond the image carry no weight.
  const float* weights_within(Size image, int left, int top) const {
    const int first_x = max(-left, 0), end_x = min(image.width - left, window_);
    const int first_y = max(-top, 0), end_y = min(image.height - top, window_);
    if (end_x - first_x == window_ && end_y - first_y == window_) return all_weights_;
    std::fill_n(cut_weights_, length_, 0.0f);
    for (int y = first_y; y < end_y; ++y)
      std::copy_n(all_weights_ + y * side_ + first_x, end_x - first_x, cut_weights_ + y * side_ + first_x);
    return cut_weights_;
  }

  /// Only the finest level needs the second differences.
  template <bool NeedsBends>
  void load_template(Grey image, int centre_x, int centre_y, float bias) {
    const int left = centre_x - window_ / 2, top = centre_y - window_ / 2, side = side_;
    load_patch(image, left - 1, top - 1, bias);
    const float* const weights = weights_ = weights_within(image.size, left, top);
    const float* const patch = patch_ + side + 1;
    real sums[template_sum_count] = {};
    Sample* sample = template_;
    for (int i = 0, length = length_; i < length; i += lanes) {
      const float* at = patch + i;
      const real w = load(weights + i), t = load(at), before = load(at - 1), after = load(at + 1),
                 above = load(at - side), below = load(at + side);
      const real gx = 0.5f * (after - before), gy = 0.5f * (below - above);
      lk_add_template(sums, w, t, gx, gy, before + after - 2.0f * t, above + below - 2.0f * t);
      *sample++ = {w * t, w * gx, w * gy};
    }
    float totals[template_sum_count] = {};
    UNROLL for (int i = 0; i < (NeedsBends ? template_sum_count : sum_bend_x); ++i) totals[i] =
        sum_of_lanes(sums[i]);
    model_ = lk_template(totals, settings_.least_texture);
  }

  /// `fx` and `fy` are the fractions of a pixel by which the window lies off the patch.
  void match(float fx, float fy, float* totals) const {
    const float shares[4] = {(1.0f - fx) * (1.0f - fy), fx * (1.0f - fy), (1.0f - fx) * fy, fx * fy};
    real sums[match_sum_count] = {};
    const Sample* sample = template_;
    for (int i = 0; i < length_; i += lanes, ++sample) {
      const float *upper = patch_ + i, *lower = upper + side_;
      const real j = shares[0] * load(upper) + shares[1] * load(upper + 1) + shares[2] * load(lower) +
                     shares[3] * load(lower + 1);
      const real wj = load(weights_ + i) * j;
      sums[sum_j] += wj;
      sums[sum_jj] += wj * j;
      sums[sum_jt] += sample->t * j;
      sums[sum_jgx] += sample->gx * j;
      sums[sum_jgy] += sample->gy * j;
    }
    UNROLL for (int i = 0; i < match_sum_count; ++i) totals[i] = sum_of_lanes(sums[i]);
  }

  int window_;
  int side_;    ///< Of the patch, and so the pitch of every array here.
  int length_;  ///< From the window's first sample to its last.
  LkSettings settings_;
  uchar* bytes_;
  float* patch_;
  float *all_weights_, *cut_weights_;
  const float* weights_ = nullptr;  ///< One of those two.
  Sample* template_;
  LkTemplate model_{};
};

}  // namespace

template <>
void track_points<this_isa>(Grey previous, Grey current, int window, LkSettings settings,
                            ListView<const Track> tracks, Range part, ListView<Track> moved) {
  if (part.begin == 0) moved.resize_like(tracks);
  parallel_for(Range{part.begin, std::min(part.end, tracks.size())}, 64, [&](int begin, int end) {
    PointTracker tracker(window, settings);
    for (int i = begin; i < end; ++i) moved[i] = tracker.track(tracks[i], previous, current);
  });
}

}  // namespace marey::host
