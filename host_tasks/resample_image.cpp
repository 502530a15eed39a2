#include "cl_kernels/math/resample_image.h"

#include "host_tasks/filters.hpp"
#include "host_tasks/row_ring.hpp"
#include "host_tasks/samples.hpp"

namespace marey::host {

using namespace math;

namespace {

/// `sample_pixel` for points that all lie inside the image, where one load gives two neighbours.
template <int Channels>
MATH whole sample_inside(Source image, real x, real y) {
  const whole column = to_whole(x + 1.0F), row = to_whole(y + 1.0F);
  const real right_share = x + 1.0F - to_real(column), lower_share = y + 1.0F - to_real(row);
  const whole first = ((row - 1) * image.size.width + column - 1) * Channels;
  __builtin_prefetch(image.at(0, 3) + first[0]);  // For a later row of the output.
  real sums[3] = {};
  UNROLL for (int j = 0; j < 2; ++j) {
    const uchar* const base = image.at(0, j);
    using Eights = long long __attribute__((vector_size(4 * lanes)));
    Eights low, high;
    UNROLL for (int lane = 0; lane < lanes / 2; ++lane) {
      low[lane] = load_as<long long>(base + first[lane]);
      high[lane] = load_as<long long>(base + first[lanes / 2 + lane]);
    }
    const whole left = shuffled<even_lane>(whole(low), whole(high)),
                right = shuffled<even_lane>(whole(low >> 8 * Channels), whole(high >> 8 * Channels));
    const real share = j == 1 ? lower_share : 1.0F - lower_share;
    UNROLL for (int c = 0; c < Channels; ++c) {
      sums[c] += (1.0F - right_share) * share * channel_of(left, c);
      sums[c] += right_share * share * channel_of(right, c);
    }
  }
  whole pixel{};
  UNROLL for (int c = 0; c < Channels; ++c) pixel |= to_whole(sums[c] + 0.5F) << 8 * c;
  return pixel;
}

/// `source_of(x, y)` gives a `Pixel` for a vector of the output.
template <class SourceOf>
void remap_pixels(Source from, Range rows, Target to, const SourceOf& source_of) {
  with_channels(from.channels, [&]<int Channels>() {
    parallel_for(rows, 8, [&](int begin, int end) {
      const Source in = from;  // Copies, which the stores cannot alias.
      const Target out = to;
      const SourceOf locate = source_of;
      for (int y = begin; y < end; ++y) {
        for (int x = 0; x < out.size.width; x += lanes) {
          const Pixel p = locate(x, y);
          const whole is_inside = (p.x >= 0.0F) & (p.y >= 0.0F) & (p.x + 1.0F < to_real(in.size.width)) &
                                  (p.y + 1.0F < to_real(in.size.height));
          store_pixels<Channels>(
              out.at(x, y),
              any_lane(~is_inside) ? sample_pixel(in.data, in.size.width, in.size.height, Channels, p.x, p.y)
                                   : sample_inside<Channels>(in, p.x, p.y),
              out.size.width - x);
        }
      }
    });
  });
}

/// For each sample of an output row, where its taps begin in a source row, and their weights.
struct RowTaps {
  RowTaps(int from_width, int width, int channels)
      : count(pieces(from_width, width) + 1),
        length(padded(width * channels)),
        firsts(thread_scratch<int>(length)),
        weights(thread_scratch<float>(length * count)) {
    for (int x = 0; x * channels < length; ++x) {
      const Footprint footprint = footprint_of(min(x, width - 1), width, from_width);
      for (int byte = x * channels; byte < min((x + 1) * channels, length); ++byte) {
        firsts[byte] = footprint.first * channels + byte % channels;
        for (int tap = 0; tap < count; ++tap)
          weights[tap * length + byte] = fmax(tap_weight(footprint, tap), 0.0F);
      }
    }
    if (from_width % width == 0) --count;
  }

  int count, length;
  int* firsts;
  float* weights;
};

template <class Sample>
void resize_samples(Picture<const Sample> from, Range rows, Picture<Sample> to) {
  const int channels = from.channels, from_length = from.size.width * channels,
            length = to.size.width * channels;
  parallel_bands(rows, 16, [&](int begin, int end) {
    const RowTaps taps(from.size.width, to.size.width, channels);
    const RowRing<RowTaps> ring(1, 1, padded(from_length) + taps.count * channels);
    ring.clear();
    float* const mixed = ring.row(0, 0);
    for (int y = begin; y < end; ++y) {
      // Down the columns first, where the samples are contiguous.
      const Footprint down = footprint_of(y, to.size.height, from.size.height);
      for (int row = 0; row < down.count; ++row) {
        const Sample* in = from.at(0, down.first + row);
        const float weight = tap_weight(down, row);
        for (int i = 0; i < from_length; i += lanes)
          store(mixed + i, weight * load(in + i) + (row > 0 ? load(mixed + i) : real{}));
      }
      std::fill(mixed + from_length, mixed + padded(from_length), 0.0F);  // The padding may hold NaN.
      Sample* const out = to.at(0, y);
      for (int i = 0; i < length; i += lanes) {
        const auto firsts = load_as<whole>(taps.firsts + i);
        real sum{};
        for (int tap = 0; tap < taps.count; ++tap)
          sum += load(taps.weights + tap * taps.length + i) * gather(mixed + tap * channels, firsts);
        store_samples(out + i, sum, length - i);
      }
    }
  });
}

}  // namespace

template <>
void resize<this_isa>(Source from, Range rows, Target to) {
  resize_samples(from, rows, to);
}

template <>
void resize<this_isa>(FloatSource from, Range rows, FloatTarget to) {
  resize_samples(from, rows, to);
}

template <>
void undistort<this_isa>(Source from, const Camera& camera, Range rows, Target to) {
  remap_pixels(from, rows, to, [camera](int x, int y) {
    return distorted_pixel(&camera, to_real(lane_indices(x)), splat(to_real(y)));
  });
}

template <>
void warp<this_isa>(Source from, const Homography& source_from_output, Range rows, Target to) {
  remap_pixels(from, rows, to, [source_from_output](int x, int y) {
    return warped_pixel(source_from_output, to_real(lane_indices(x)), splat(to_real(y)));
  });
}

template <>
void remap<this_isa>(Source from, ImageView<const SourcePoint> table, Range rows, Target to) {
  remap_pixels(from, rows, to, [table](int x, int y) {
    const real left = load(&table(x, y).x), right = load(&table(x, y).x + lanes);
    return Pixel{even_lanes(left, right), odd_lanes(left, right)};
  });
}

}  // namespace marey::host
