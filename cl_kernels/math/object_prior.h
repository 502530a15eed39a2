// What speaks for a pixel's being the object's before its colour is known: the user's hints, its place in
// their box, and how well the image's edges fence it off from the background.
#pragma once

#include "cl_kernels/math/pixels.h"
#include "cl_kernels/records/segmentation.h"

MATH_BEGIN

/// The minimum barrier (Strand and others, 2013) of a path is the range of the colours on it. This holds the
/// best path yet from the background to a pixel: its lowest and highest channels, packed like pixels.
typedef struct {
  int lowest, highest;
} Barrier;

MATH Barrier no_barrier(int pixel, int hint) {
  const Barrier own = {pixel, pixel}, unreached = {0, 0xffffff};
  return hint == hint_background ? own : unreached;
}

MATH int barrier_height(Barrier barrier) {
  const int range = barrier.highest - barrier.lowest;
  return (range & 255) + (range >> 8 & 255) + (range >> 16);
}

/// A pixel's path, or that of its neighbour continued to it.
MATH Barrier lower_barrier(Barrier own, Barrier neighbour, int pixel) {
  Barrier through = {0, 0};
  UNROLL for (int c = 0; c < 3; ++c) {
    const int channel = 255 << 8 * c;
    through.lowest |= min(neighbour.lowest & channel, pixel & channel);
    through.highest |= max(neighbour.highest & channel, pixel & channel);
  }
  return barrier_height(through) < barrier_height(own) ? through : own;
}

/// `barrier` is in 1/128 of its mean over the unknown pixels.
MATH real object_prior(real x, real y, whole hint, real barrier, PriorRules rules) {
  const real across = (x - rules.x) * rules.per_width, down = (y - rules.y) * rules.per_height;
  const real prior = rules.everywhere + rules.by_centre * (0.7f - across * across - down * down) +
                     rules.by_barrier * (barrier * (1.0f / 128) - 1.0f);
  return hint < 64 ? splat(-1000.0f) : hint > 192 ? splat(1000.0f) : prior;
}

MATH_END
