// The host bodies of the image filters. Each stands in the file named like its kernel.
#pragma once

#include <span>

#include "cl_kernels/records/filters.h"
#include "cl_kernels/records/portable.h"
#include "host_tasks/isa.hpp"
#include "include/marey/camera.h"
#include "marey/views.hpp"

namespace marey::host {

/// Pixels of one channel or of three, with no gaps between rows.
template <class Sample>
struct Picture {
  Sample* data;
  Size size;
  int channels;

  [[nodiscard]] Sample* at(int x, int y) const {
    return data + (std::ptrdiff_t{y} * size.width + x) * channels;
  }
};

using Source = Picture<const uchar>;
using Target = Picture<uchar>;
using FloatSource = Picture<const float>;
using FloatTarget = Picture<float>;

/// Calls `body.operator()<channels>()`.
template <class Body>
void with_channels(int channels, const Body& body) {
  if (channels == 1) return body.template operator()<1>();
  body.template operator()<3>();
}

template <Isa>
void to_grey(Source from, Target to);

template <Isa>
void threshold_levels(Source from, int level, Target to);

template <Isa>
void count_levels(Source from, std::span<int> counts);

template <Isa>
void equalise(Source from, std::span<const int> counts, Target to);

template <Isa>
void resize(Source from, Range rows, Target to);

template <Isa>
void undistort(Source from, const Camera& camera, Range rows, Target to);

template <Isa>
void warp(Source from, const Homography& source_from_output, Range rows, Target to);

template <Isa>
void remap(Source from, ImageView<const SourcePoint> table, Range rows, Target to);

template <Isa>
void blur(Source from, int radius, BlurCurve curve, Range part, Target to);

template <Isa>
void weigh_neighbours(Source from, NeighbourRule rule, Range rows, Target to);

template <Isa>
void sobel(Source from, ImageView<Gradient> to);

template <Isa>
void gradient_bytes(ImageView<const Gradient> from, int part, Target to);

// The same for float images.

template <Isa>
void to_grey(FloatSource from, FloatTarget to);

template <Isa>
void to_levels(FloatSource from, Target to);

template <Isa>
void equalise(FloatSource from, std::span<const int> counts, FloatTarget to);

template <Isa>
void resize(FloatSource from, Range rows, FloatTarget to);

template <Isa>
void undistort(FloatSource from, const Camera& camera, Range rows, FloatTarget to);

template <Isa>
void warp(FloatSource from, const Homography& source_from_output, Range rows, FloatTarget to);

template <Isa>
void remap(FloatSource from, ImageView<const SourcePoint> table, Range rows, FloatTarget to);

template <Isa>
void blur(FloatSource from, int radius, BlurCurve curve, Range part, FloatTarget to);

template <Isa>
void weigh_neighbours(FloatSource from, NeighbourRule rule, Range rows, FloatTarget to);

template <Isa>
void sobel(FloatSource from, int part, FloatTarget to);

}  // namespace marey::host
