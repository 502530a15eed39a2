// Filters for float images. Resizing, blurring and neighbour weighting share their loops with the 8-bit
// filters, and are in resample_image.cpp and neighbours.cpp.
#include "cl_kernels/math/float_filters.h"

#include "host_tasks/filters.hpp"
#include "host_tasks/row_ring.hpp"
#include "host_tasks/samples.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Calls `body(first, count, greys)` for each vector of pixels.
template <class Body>
void for_float_greys(FloatSource image, const Body& body) {
  with_channels(image.channels, [&]<int Channels>() {
    parallel_for(static_cast<int>(image.size.area()), 1 << 15, [&](int begin, int end) {
      for (int i = begin; i < end; i += lanes) {
        const whole pixels = lane_indices(i);
        body(i, end - i,
             Channels == 1 ? load(image.data + i)
                           : float_grey(image.data, pixels < end ? pixels : whole{}, 3));
      }
    });
  });
}

/// `source_of(x, y)` gives a `Pixel` for a vector of the output.
template <class SourceOf>
void remap_floats(FloatSource from, Range rows, FloatTarget to, const SourceOf& source_of) {
  with_channels(from.channels, [&]<int Channels>() {
    parallel_for(rows, 8, [&](int begin, int end) {
      const auto [width, height] = from.size;
      for (int y = begin; y < end; ++y) {
        for (int x = 0; x < to.size.width; x += lanes) {
          const Pixel source = source_of(x, y);
          UNROLL for (int c = 0; c < Channels; ++c) store_channel<Channels>(
              to.at(x, y) + c, sample_floats(from.data + c, width, height, Channels, source.x, source.y),
              to.size.width - x);
        }
      }
    });
  });
}

}  // namespace

template <>
void to_grey<this_isa>(FloatSource from, FloatTarget to) {
  for_float_greys(from,
                  [&](int first, int count, real greys) { store_samples(to.data + first, greys, count); });
}

template <>
void to_levels<this_isa>(FloatSource from, Target to) {
  for_float_greys(from,
                  [&](int first, int count, real greys) { store_samples(to.data + first, greys, count); });
}

template <>
void equalise<this_isa>(FloatSource from, std::span<const int> counts, FloatTarget to) {
  float edges[grey_levels + 1];
  for (int level = 0, before = 0; level <= grey_levels; ++level) {
    edges[level] = 255.0F * to_real(before) / static_cast<float>(from.size.area());
    if (level < grey_levels) before += counts[level];
  }
  with_channels(from.channels, [&]<int Channels>() {
    for_float_greys(from, [&](int first, int count, real greys) {
      const real step = equalising_step(edges, greys);
      UNROLL for (int c = 0; c < Channels; ++c) store_channel<Channels>(
          to.at(first, 0) + c, load_channel<Channels>(from.at(first, 0) + c, count) + step, count);
    });
  });
}

template <>
void undistort<this_isa>(FloatSource from, const Camera& camera, Range rows, FloatTarget to) {
  remap_floats(from, rows, to, [camera](int x, int y) {
    return distorted_pixel(&camera, to_real(lane_indices(x)), splat(to_real(y)));
  });
}

template <>
void warp<this_isa>(FloatSource from, const Homography& source_from_output, Range rows, FloatTarget to) {
  remap_floats(from, rows, to, [source_from_output](int x, int y) {
    return warped_pixel(source_from_output, to_real(lane_indices(x)), splat(to_real(y)));
  });
}

template <>
void remap<this_isa>(FloatSource from, ImageView<const SourcePoint> table, Range rows, FloatTarget to) {
  remap_floats(from, rows, to, [table](int x, int y) {
    const real left = load(&table(x, y).x), right = load(&table(x, y).x + lanes);
    return Pixel{even_lanes(left, right), odd_lanes(left, right)};
  });
}

template <>
void sobel<this_isa>(FloatSource from, int part, FloatTarget to) {
  parallel_for(from.size.height, 32, [&](int begin, int end) {
    const auto [width, height] = from.size;
    const RowRing<GradientPart> ring(1, 3, padded(width));
    for (int front = begin - 1; front <= end; ++front) {
      float* const row = ring.row(0, front);
      std::copy_n(from.at(0, mirror(front, height)), width, row);
      for (const int x : {-1, width}) row[x] = row[mirror(x, width)];
      if (front <= begin) continue;

      const float* const rows[3] = {ring.row(0, front - 2), ring.row(0, front - 1), row};
      for (int x = 0; x < width; x += lanes) {
        real pixels[9];
        UNROLL for (int i = 0; i < 9; ++i) pixels[i] = load(rows[i / 3] + x + i % 3 - 1);
        store_samples(to.at(x, front - 1), float_gradient(pixels, part), width - x);
      }
    }
  });
}

}  // namespace marey::host
