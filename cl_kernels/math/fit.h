// Counting the pixels where the estimated body and a silhouette agree.
#pragma once

#include "cl_kernels/math/cuboids.h"

MATH_BEGIN

/// The image row for index `counted`. Of more than `fit_rows` rows, evenly spread ones are counted.
MATH int counted_row(int counted, int rows) { return rows <= fit_rows ? counted : counted * rows / fit_rows; }

/// The pixels [first, end) of a row whose centres one part of the estimated body covers.
typedef struct {
  int first, end;
} PixelSpan;

typedef union {
  OutlineHalf halves[2];
  Strips strips;
} PartOutline;

MATH PartOutline part_outline(GLOBAL const BodyModel* model, GLOBAL const float* spheres,
                              GLOBAL const Aim* aim, int part) {
  const int stride = particle_stride(1);
  PartOutline outline;
  if (model->cuboids) {
    outline.strips = strips_of(aimed_cuboid(aim, spheres, stride, model->part_count, part));
  } else {
    const Sphere a = aimed_disc(aim, load_sphere(spheres, stride, 2 * part));
    const Sphere b = aimed_disc(aim, load_sphere(spheres, stride, 2 * part + 1));
    outline.halves[0] = outline_half(a, b);
    outline.halves[1] = outline_half(b, a);
  }
  return outline;
}

MATH PixelSpan part_pixels(GLOBAL const BodyModel* model, PartOutline outline, float y) {
  const RowSpan span =
      model->cuboids ? span_of_strips(outline.strips, y) : span_of(outline.halves[0], outline.halves[1], y);
  const PixelSpan pixels = {to_whole(FIRST_LANE(span.left) + 0.5f), to_whole(FIRST_LANE(span.right) + 0.5f)};
  return pixels;
}

/// `covering` has a bit for each `part_group` that covers the pixel.
MATH void count_pixel(FitCounts* counts, int coverage, int covering) {
  const int seen = coverage != unseen_pixel, foreground = seen & (coverage > 127);
  counts->foreground += foreground;
  counts->body += covering != 0;
  counts->seen += seen & (covering != 0);
  counts->both += foreground & (covering != 0);
  UNROLL for (int limb = 0; limb < judged_limbs; ++limb) {
    const int covers = covering >> (limb + 1) & 1;
    counts->limbs[limb].area += covers;
    counts->limbs[limb].spilled += covers & (coverage < 64);
    counts->limbs[limb].alone += foreground & (covering == 2 << limb);
  }
}

MATH_END
