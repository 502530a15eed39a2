#include "cl_kernels/math/neighbours.h"

#include "host_tasks/filters.hpp"
#include "host_tasks/row_ring.hpp"
#include "host_tasks/samples.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Four vectors at a time, since each sum is one chain of dependent steps.
constexpr int block = 4 * lanes;

/// The blur's weights, from the centre outwards.
struct BlurWeights {
  float at[max_blur_radius + 1];
};

MATH real load_sum(const float* a, const float* b) { return load(a) + load(b); }
MATH real load_sum(const uchar* a, const uchar* b) { return to_real(load_bytes(a) + load_bytes(b)); }

/// Calls `use(x, sum)` with each vector of the weighted sum of `rows`, of which `rows[radius]` is the centre.
template <class Sample, class Use>
MATH void for_blurred(const Sample* const* rows, int radius, const BlurWeights& weights, int length,
                      const Use& use) {
  int x = 0;
  for (; x + block <= length; x += block) {
    real sums[4];
    UNROLL for (int k = 0; k < 4; ++k) sums[k] = weights.at[0] * load(rows[radius] + x + k * lanes);
    for (int i = 1; i <= radius; ++i) {
      const Sample *before = rows[radius - i] + x, *after = rows[radius + i] + x;
      UNROLL for (int k = 0; k < 4; ++k) sums[k] +=
          weights.at[i] * load_sum(before + k * lanes, after + k * lanes);
    }
    UNROLL for (int k = 0; k < 4; ++k) use(x + k * lanes, sums[k]);
  }
  for (; x < length; x += lanes) {
    real sum = weights.at[0] * load(rows[radius] + x);
    for (int i = 1; i <= radius; ++i)
      sum += weights.at[i] * load_sum(rows[radius - i] + x, rows[radius + i] + x);
    use(x, sum);
  }
}

/// Puts each channel of a vector of pixels into a plane of its own.
template <int Channels>
MATH void split_channels(const uchar* pixels, int /*count*/, float* planes, std::ptrdiff_t plane) {
  const whole packed = load_pixels<Channels>(pixels);
  UNROLL for (int c = 0; c < Channels; ++c) store(planes + c * plane, channel_of(packed, c));
}

template <int Channels>
MATH void split_channels(const float* pixels, int count, float* planes, std::ptrdiff_t plane) {
  UNROLL for (int c = 0; c < Channels; ++c)
      store(planes + c * plane, load_channel<Channels>(pixels + c, count));
}

template <int Channels>
MATH void store_smoothed(uchar* to, NeighbourSums sums, const real* own, NeighbourRule rule, int count) {
  store_pixels<Channels>(to, smoothed_pixel(sums, own, Channels, rule), count);
}

template <int Channels>
MATH void store_smoothed(float* to, NeighbourSums sums, const real* own, NeighbourRule rule, int count) {
  const real share = neighbours_share(sums, rule);
  UNROLL for (int c = 0; c < Channels; ++c)
      store_channel<Channels>(to + c, own[c] + share * sums.differences[c], count);
}

template <int Channels, class Sample>
void weigh_band(Picture<const Sample> from, NeighbourRule rule, int begin, int end, Picture<Sample> to) {
  const auto [width, height] = from.size;
  const int radius = rule.radius;
  const RowRing<NeighbourRule> ring(Channels, 2 * radius + 1, padded(width) + 2 * radius);
  const std::ptrdiff_t plane = ring.row(1, 0) - ring.row(0, 0);
  std::vector<std::pair<const float*, int>> taps;
  for (int front = begin - radius; front < end + radius; ++front) {
    const Sample* in = from.at(0, border_index(rule, front, height));
    float* const row = ring.row(0, front) + radius;
    for (int x = 0; x < width; x += lanes)
      split_channels<Channels>(in + x * Channels, width - x, row + x, plane);
    for (int i = 0; i < radius * Channels; ++i) {
      float* values = row + i / radius * plane;
      for (const int x : {-1 - i % radius, width + i % radius})
        values[x] = values[border_index(rule, x, width)];
    }
    const int y = front - radius;
    if (y < begin) continue;

    taps.clear();
    for (int dy = -radius; dy <= radius; ++dy) {
      const float* middle = ring.row(0, y + dy) + radius;
      for (int dx = -radius; dx <= radius; ++dx) {
        const int distance2 = dx * dx + dy * dy;
        if (distance2 > 0 && distance2 <= rule.max_distance2) taps.emplace_back(middle + dx, distance2);
      }
    }
    const float* centre = ring.row(0, y) + radius;
    for (int x = 0; x < width; x += lanes) {
      real own[Channels], other[Channels];
      UNROLL for (int c = 0; c < Channels; ++c) own[c] = load(centre + c * plane + x);
      NeighbourSums sums{};
      for (const auto& [values, distance2] : taps) {
        UNROLL for (int c = 0; c < Channels; ++c) other[c] = load(values + c * plane + x);
        sums = with_neighbour(sums, own, other, Channels, distance2, rule);
      }
      store_smoothed<Channels>(to.at(x, y), sums, own, rule, width - x);
    }
  }
}

template <class Sample>
void weigh_samples(Picture<const Sample> from, NeighbourRule rule, Range rows, Picture<Sample> to) {
  with_channels(from.channels, [&]<int Channels>() {
    parallel_for(rows, 16, [&](int begin, int end) { weigh_band<Channels>(from, rule, begin, end, to); });
  });
}

template <class Sample>
void blur_samples(Picture<const Sample> from, int radius, BlurCurve curve, Range part, Picture<Sample> to) {
  BlurWeights weights{};
  for (int i = 0; i <= radius; ++i)
    weights.at[i] = curve.middle * std::exp2(curve.per_distance2 * to_real(i * i));
  const int channels = from.channels, width = from.size.width, samples = width * channels;
  parallel_for(part, 8, [&](int begin, int end) {
    const int rim = padded(radius * channels);
    const RowRing<BlurWeights> ring(1, 1, padded(samples) + 2 * rim);
    float* const values = ring.row(0, 0) + rim;
    const Sample* rows[2 * max_blur_radius + 1];
    const float* columns[2 * max_blur_radius + 1];
    for (int i = 0; i <= 2 * radius; ++i) columns[i] = values + (i - radius) * channels;

    // Down the columns first, where the source's rows stay in the cache.
    for (int y = begin; y < end; ++y) {
      for (int i = 0; i <= 2 * radius; ++i) rows[i] = from.at(0, mirror(y - radius + i, from.size.height));
      for_blurred(rows, radius, weights, samples, [values](int x, real sum) { store(values + x, sum); });
      for (int i = 0; i < radius; ++i) {
        for (const int x : {-1 - i, width + i})
          std::copy_n(values + mirror(x, width) * channels, channels, values + x * channels);
      }
      for_blurred(columns, radius, weights, samples, [out = to.at(0, y), samples](int x, real sum) {
        store_samples(out + x, sum, samples - x);
      });
    }
  });
}

}  // namespace

template <>
void blur<this_isa>(Source from, int radius, BlurCurve curve, Range part, Target to) {
  blur_samples(from, radius, curve, part, to);
}

template <>
void weigh_neighbours<this_isa>(Source from, NeighbourRule rule, Range rows, Target to) {
  weigh_samples(from, rule, rows, to);
}

template <>
void blur<this_isa>(FloatSource from, int radius, BlurCurve curve, Range part, FloatTarget to) {
  blur_samples(from, radius, curve, part, to);
}

template <>
void weigh_neighbours<this_isa>(FloatSource from, NeighbourRule rule, Range rows, FloatTarget to) {
  weigh_samples(from, rule, rows, to);
}

}  // namespace marey::host
