// Pyramidal Lucas-Kanade. A thread tracks one point at a time, with the lanes along the window's rows.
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
        settings_(settings),
        pitch_(padded(window + 2) + lanes),
        patch_(thread_scratch<float>((window + 2) * pitch_ + window)),
        row_weights_(patch_ + std::ptrdiff_t{window + 2} * pitch_),
        template_(thread_scratch<Sample>(window * pieces(window, lanes))),
        border_(thread_scratch<uchar>((window + 3) * pitch_)) {
    for (int y = 0; y < window; ++y) row_weights_[y] = lk_weight(splat(to_real(y - window / 2)), window)[0];
  }

  Track track(Track track, Grey previous, Grey current) {
    const auto [width, height] = current.size;
    track = lk_begin(track, width, height);
    if (track.status != track_ok || track.age <= 0) return track;
    const LkSearch found = search(previous, current, track.x, track.y);
    track = lk_check_forward(track, found, model_, settings_, width, height);
    if (track.status == track_ok && settings_.most_return_px > 0.0f) {
      track = lk_check_backward(track, search(current, previous, track.x + track.dx, track.y + track.dy),
                                settings_);
    }
    return lk_finish(track);
  }

 private:
  struct Sample {
    real w, t, gx, gy;
  };

  LkSearch search(Grey from, Grey to, float start_x, float start_y) {
    LkSearch found{};
    for (int l = settings_.levels; l >= 0; --l) {
      const Grey source = level_of(from, l);
      const Grey target = level_of(to, l);
      const float x = to_real(lk_anchor(start_x, l, source.size.width));
      const float y = to_real(lk_anchor(start_y, l, source.size.height));
      const float bias = source(to_whole(x), to_whole(y));
      load_template(source, x, y, bias);
      found = lk_enter_level(found, model_.usable);
      for (int iteration = 0; iteration < settings_.iterations && found.settled == 0; ++iteration) {
        float sums[match_sum_count];
        match(target, x + found.dx, y + found.dy, bias, sums);
        found = lk_step(found, model_, sums, bias, l);
      }
    }
    return found;
  }

  /// Calls `visit(column, row, samples)` over a square of bilinear samples, a strip of lanes at a time.
  template <class Visit>
  MATH void sample_square(Grey image, float centre_x, float centre_y, int length, float bias, Visit visit) {
    const float fx = centre_x - floor(centre_x);
    const float fy = centre_y - floor(centre_y);
    const int left = to_whole(floor(centre_x)) - length / 2;
    const int top = to_whole(floor(centre_y)) - length / 2;
    const bool inside =
        left >= 0 && top >= 0 && left + length < image.size.width && top + length < image.size.height;
    const Grey pixels =
        inside ? Grey{&image(left, top), {}, image.stride} : with_border(image, left, top, length + 1);

    for (int x = 0; x < length; x += lanes) {
      const uchar* row = pixels.data + x;
      const auto across = [&] { return load(row) * (1.0f - fx) + (load(row + 1) * fx - bias); };
      real upper = across();
      for (int y = 0; y < length; ++y) {
        row += pixels.stride;
        const real lower = across();
        visit(x, y, upper + fy * (lower - upper));
        upper = lower;
      }
    }
  }

  Grey with_border(Grey image, int left, int top, int length) {
    const int width = image.size.width;
    const int before = clamp(-left, 0, length);
    const int within = clamp(width - left, 0, length) - before;
    for (int y = 0; y < length; ++y) {
      const uchar* from = image.row(clamp(top + y, 0, image.size.height - 1));
      uchar* to = border_ + std::ptrdiff_t{y} * pitch_;
      std::memset(to, from[0], before);
      std::memcpy(to + before, from + clamp(left, 0, width - 1), within);
      std::memset(to + before + within, from[width - 1], length - before - within);
    }
    return {border_, {}, pitch_};
  }

  void load_template(Grey image, float centre_x, float centre_y, float bias) {
    const std::ptrdiff_t pitch = pitch_;
    float* const patch = patch_;
    sample_square(image, centre_x, centre_y, window_ + 2, bias,
                  [=](int x, int y, real samples) { store(patch + y * pitch + x, samples); });

    // Samples beyond the image carry no weight.
    real sums[template_sum_count] = {};
    Sample* sample = template_;
    const int window = window_;
    for (int x = 0; x < window; x += lanes) {
      const real offset = to_real(lane_indices(x - window / 2));
      const whole inside =
          (centre_x + offset >= -0.5f) & (centre_x + offset <= to_real(image.size.width) - 0.5f);
      const real column_weights = inside ? lk_weight(offset, window) : real{};
      for (int y = 0; y < window; ++y) {
        const float* at = patch + (y + 1) * pitch + x + 1;
        const bool row_inside =
            lk_inside(0.0f, centre_y + to_real(y - window / 2), 1, image.size.height) != 0;
        const Sample s{column_weights * (row_inside ? row_weights_[y] : 0.0f), load(at),
                       0.5f * (load(at + 1) - load(at - 1)), 0.5f * (load(at + pitch) - load(at - pitch))};
        lk_add_template(sums, s.w, s.t, s.gx, s.gy, load(at - 1) + load(at + 1) - 2.0f * s.t,
                        load(at - pitch) + load(at + pitch) - 2.0f * s.t);
        *sample++ = s;
      }
    }
    float totals[template_sum_count];
    UNROLL for (int i = 0; i < template_sum_count; ++i) totals[i] = sum_of_lanes(sums[i]);
    model_ = lk_template(totals, settings_.least_texture);
  }

  void match(Grey image, float centre_x, float centre_y, float bias, float* totals) {
    real sums[match_sum_count] = {};
    const Sample* sample = template_;
    sample_square(image, centre_x, centre_y, window_, bias, [&](int /*x*/, int /*y*/, real j) {
      lk_add_match(sums, sample->w, sample->t, sample->gx, sample->gy, j);
      ++sample;
    });
    UNROLL for (int i = 0; i < match_sum_count; ++i) totals[i] = sum_of_lanes(sums[i]);
  }

  int window_;
  LkSettings settings_;
  int pitch_;
  float* patch_;
  float* row_weights_;
  Sample* template_;
  uchar* border_;
  LkTemplate model_{};
};

}  // namespace

template <>
void track_points<this_isa>(Grey previous, Grey current, int window, LkSettings settings,
                            ListView<const Track> tracks, Range part, ListView<Track> moved) {
  if (part.begin == 0) moved.resize_like(tracks);
  parallel_for(Range{part.begin, std::min(part.end, tracks.size())}, 16, [&](int begin, int end) {
    PointTracker tracker(window, settings);
    for (int i = begin; i < end; ++i) moved[i] = tracker.track(tracks[i], previous, current);
  });
}

}  // namespace marey::host
