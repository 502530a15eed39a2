#include "cl_kernels/math/neighbours.h"

#include "host_tasks/filters.hpp"
#include "host_tasks/row_ring.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Four vectors at a time, since each sum is one chain of dependent steps.
constexpr int block = 4 * lanes;

/// From the middle outwards.
struct BlurWeights {
  float at[most_blur_radius + 1];
};

/// `rows[radius]` is the middle one.
template <class Use>
MATH void for_blurred(const float* const* rows, int radius, const BlurWeights& weights, int length,
                      const Use& use) {
  for (int x = 0; x < length; x += block) {
    real sums[4];
    UNROLL for (int k = 0; k < 4; ++k) sums[k] = weights.at[0] * load(rows[radius] + x + k * lanes);
    for (int i = 1; i <= radius; ++i) {
      const float *before = rows[radius - i] + x, *after = rows[radius + i] + x;
      UNROLL for (int k = 0; k < 4; ++k) sums[k] +=
          weights.at[i] * (load(before + k * lanes) + load(after + k * lanes));
    }
    UNROLL for (int k = 0; k < 4; ++k) use(x + k * lanes, sums[k]);
  }
}

template <int Channels>
void weigh_band(Source from, NeighbourRule rule, int begin, int end, Target to) {
  const auto [width, height] = from.size;
  const int radius = rule.radius;
  const RowRing<NeighbourRule> ring(Channels, 2 * radius + 1, padded(width) + 2 * radius);
  const std::ptrdiff_t plane = ring.row(1, 0) - ring.row(0, 0);
  std::vector<std::pair<const float*, int>> taps;
  for (int front = begin - radius; front < end + radius; ++front) {
    const uchar* in = from.at(0, neighbour_place(rule, front, height));
    float* const row = ring.row(0, front) + radius;
    for (int x = 0; x < width; x += lanes) {
      const whole pixels = load_pixels<Channels>(in + x * Channels);
      UNROLL for (int c = 0; c < Channels; ++c) store(row + c * plane + x, channel_of(pixels, c));
    }
    for (int i = 0; i < radius * Channels; ++i) {
      float* values = row + i / radius * plane;
      for (const int x : {-1 - i % radius, width + i % radius})
        values[x] = values[neighbour_place(rule, x, width)];
    }
    const int y = front - radius;
    if (y < begin) continue;

    taps.clear();
    for (int dy = -radius; dy <= radius; ++dy) {
      const float* middle = ring.row(0, y + dy) + radius;
      for (int dx = -radius; dx <= radius; ++dx) {
        const int distance2 = dx * dx + dy * dy;
        if (distance2 > 0 && distance2 <= rule.most_distance2) taps.emplace_back(middle + dx, distance2);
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
      store_pixels<Channels>(to.at(x, y), drawn_to_neighbours(sums, own, Channels, rule), width - x);
    }
  }
}

}  // namespace

template <>
void blur<this_isa>(Source from, int radius, BlurCurve curve, Range part, Target to) {
  BlurWeights weights{};
  for (int i = 0; i <= radius; ++i)
    weights.at[i] = curve.middle * std::exp2(curve.per_distance2 * to_real(i * i));
  const int channels = from.channels, width = from.size.width, bytes = width * channels;
  parallel_bands(part, 4 * radius, [&](int begin, int end) {
    const int length = pieces(bytes, block) * block;
    const RowRing<BlurWeights, 0> latest(1, 1, length + 2 * radius * channels);
    const RowRing<BlurWeights, 1> across(1, 2 * radius + 1, length);
    float* const values = latest.row(0, 0) + radius * channels;
    const float *columns[2 * most_blur_radius + 1], *rows[2 * most_blur_radius + 1];
    for (int i = 0; i <= 2 * radius; ++i) columns[i] = values + (i - radius) * channels;

    for (int front = begin - radius; front < end + radius; ++front) {
      const uchar* in = from.at(0, mirror(front, from.size.height));
      for (int i = 0; i < bytes; i += lanes) store(values + i, load(in + i));
      for (int i = 0; i < radius; ++i) {
        for (const int x : {-1 - i, width + i})
          std::copy_n(values + mirror(x, width) * channels, channels, values + x * channels);
      }
      for_blurred(columns, radius, weights, bytes,
                  [out = across.row(0, front)](int x, real sum) { store(out + x, sum); });
      if (front < begin + radius) continue;

      for (int i = 0; i <= 2 * radius; ++i) rows[i] = across.row(0, front - 2 * radius + i);
      for_blurred(rows, radius, weights, bytes, [out = to.at(0, front - radius), bytes](int x, real sum) {
        store_bytes(out + x, rounded_byte(sum), bytes - x);
      });
    }
  });
}

template <>
void weigh_neighbours<this_isa>(Source from, NeighbourRule rule, Range rows, Target to) {
  with_channels(from.channels, [&]<int Channels>() {
    parallel_for(rows, 16, [&](int begin, int end) { weigh_band<Channels>(from, rule, begin, end, to); });
  });
}

}  // namespace marey::host
