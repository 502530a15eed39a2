// The two-way silhouette cost, (missed silhouette + 0.6 * spilled body) / silhouette, without rasterising.
// A projected part is convex, so it covers one span of each row. A row's table holds the running sum of
// 0.6 for background and -1 for foreground, so a span costs the difference of two look-ups.
#pragma once

#include "cl_kernels/math/kinematics.h"

MATH_BEGIN

/// A row's table has an entry for each pixel boundary, and then the row's total foreground. An entry's lowest
/// ten bits hold the next pixel's weight, and the bits above hold the sum up to the boundary.
enum { table_foreground = aimed_side + 1, table_pitch = aimed_side + 4 };

MATH int pixel_weight(int coverage) {
  return coverage == unseen_pixel ? 0 : (254 - coverage) * spill_tenths / 10 - coverage;
}
MATH int pixel_foreground(int coverage) { return coverage == unseen_pixel ? 0 : coverage; }
MATH int table_entry(int sum, int next_weight) { return sum * 1024 + next_weight + 512; }

/// `entry` is that of the pixel in which `x` lies.
MATH real sum_within(whole entry, real x) {
  return to_real(entry >> 10) + (x - to_real(to_whole(x))) * to_real((entry & 1023) - 512);
}

MATH real sum_up_to(GLOBAL const int* table, real x) {
  return sum_within(gather_whole(table, to_whole(x)), x);
}

MATH float row_position(int row, int rows) {
  return (to_real(row) + 0.5f) * (to_real(aimed_side) / to_real(rows));
}

/// A capsule's outline is two discs and the two segments tangent to both. Each half holds one of each.
typedef struct {
  real x, y, radius2;
  real side_x, side_y, side_reach, side_slope;  ///< A segment's middle, half its height, and dx/dy.
} OutlineHalf;

MATH OutlineHalf outline_half(Sphere own, Sphere other) {
  const real dx = other.centre.x - own.centre.x;
  const real dy = other.centre.y - own.centre.y;
  const real taper = own.radius - other.radius;
  const real length2 = dx * dx + dy * dy + 1e-6f;
  const real tangent2 = length2 - taper * taper;
  const real tangent = quick_sqrt(fmax(tangent2, splat(0.0f)));
  const real nx = (taper * dx - tangent * dy) * quick_recip(length2);
  const real ny = (taper * dy + tangent * dx) * quick_recip(length2);
  const real rise = dy - taper * ny;
  const real mean_radius = 0.5f * (own.radius + other.radius);

  // There is no segment if one disc lies within the other, and a horizontal one adds nothing to the discs.
  const whole has_side = (tangent2 > 0.0f) & (fabs(rise) > 1e-3f);
  const OutlineHalf outline = {own.centre.x,
                               own.centre.y,
                               own.radius * own.radius,
                               own.centre.x + 0.5f * dx + mean_radius * nx,
                               own.centre.y + 0.5f * dy + mean_radius * ny,
                               has_side ? 0.5f * fabs(rise) : splat(-1.0f),
                               has_side ? (dx - taper * nx) * quick_recip(rise) : splat(0.0f)};
  return outline;
}

#define NOWHERE 1e9f

typedef struct {
  real left, right;
} RowSpan;

MATH RowSpan widened_by(RowSpan span, OutlineHalf outline, float y) {
  const real chord2 = outline.radius2 - (y - outline.y) * (y - outline.y);
  const real chord = chord2 > 0.0f ? quick_sqrt(fmax(chord2, splat(0.0f))) : splat(-NOWHERE);
  const real side = outline.side_x + outline.side_slope * (y - outline.side_y);
  const real missed = fabs(y - outline.side_y) <= outline.side_reach ? splat(0.0f) : splat(NOWHERE);
  span.left = fmin(span.left, fmin(outline.x - chord, side + missed));
  span.right = fmax(span.right, fmax(outline.x + chord, side - missed));
  return span;
}

/// A miss is an empty span at the right edge.
MATH RowSpan no_span(void) {
  const RowSpan nothing = {splat(to_real(aimed_side)), splat(0.0f)};
  return nothing;
}

MATH RowSpan within_image(RowSpan span) {
  span.left = fmax(span.left, splat(0.0f));
  span.right = clamp(fmax(span.right, span.left), 0.0f, to_real(aimed_side));
  return span;
}

/// The span of row `y` that a capsule covers.
MATH RowSpan span_of(OutlineHalf a, OutlineHalf b, float y) {
  return within_image(widened_by(widened_by(no_span(), a, y), b, y));
}

/// Sorts left ends and right ends independently, which does not change the union of the spans.
MATH void order_spans(RowSpan* first, RowSpan* second) {
  const RowSpan a = *first, b = *second;
  first->left = fmin(a.left, b.left);
  second->left = fmax(a.left, b.left);
  first->right = fmin(a.right, b.right);
  second->right = fmax(a.right, b.right);
}

/// What a span adds to the union of the sorted spans before it, which reached to `covered`.
MATH real added_weight(GLOBAL const int* table, RowSpan span, real covered) {
  return sum_up_to(table, span.right) - sum_up_to(table, fmax(span.left, covered));
}

/// The final cost. With nobody in view, every pose costs 1 or more.
MATH real span_cost(whole covered_weight, int foreground) {
  return 1.0f + to_real(covered_weight) / to_real(max(foreground, 254 * aimed_side));
}

MATH_END
