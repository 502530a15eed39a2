// Drawing strokes with smooth edges. A pixel's ink has its coverage in the upper four bits and its pen in the
// lower four. The largest ink wins, so strokes may be drawn in any order.
#pragma once

#include "cl_kernels/math/yuv.h"

#define MAX_STROKE_RADIUS 64.0f

MATH_BEGIN

/// From `first` up to, but not including, `end`.
typedef struct {
  int first, end;
} InkSpan;

MATH float stroke_reach(Stroke stroke) { return fmin(stroke.radius, MAX_STROKE_RADIUS) + 0.5f; }

MATH InkSpan span_around(float a, float b, float reach, int length) {
  const InkSpan span = {to_whole(fmin(fmax(fmin(a, b) - reach + 1.0f, 0.0f), to_real(length))),
                        to_whole(fmin(fmax(fmax(a, b) + reach + 1.0f, 0.0f), to_real(length)))};
  return span;
}

MATH InkSpan stroke_rows(Stroke stroke, int height) {
  return span_around(stroke.y0, stroke.y1, stroke_reach(stroke), stroke.radius > 0.0f ? height : 0);
}

MATH InkSpan stroke_columns(Stroke stroke, int row, int width) {
  const float reach = stroke_reach(stroke), rise = stroke.y1 - stroke.y0, run = stroke.x1 - stroke.x0;
  if (fabs(rise) < 1.0f) return span_around(stroke.x0, stroke.x1, reach, width);
  const float above = clamp((to_real(row) - reach - stroke.y0) / rise, 0.0f, 1.0f),
              below = clamp((to_real(row) + reach - stroke.y0) / rise, 0.0f, 1.0f);
  return span_around(stroke.x0 + above * run, stroke.x0 + below * run, reach, width);
}

MATH whole ink_of(Stroke stroke, real x, float y) {
  const float run = stroke.x1 - stroke.x0, rise = stroke.y1 - stroke.y0;
  const real along =
      clamp(((x - stroke.x0) * run + (y - stroke.y0) * rise) * (1.0f / (run * run + rise * rise + 1e-6f)),
            0.0f, 1.0f);
  const real across = x - stroke.x0 - along * run, down = y - stroke.y0 - along * rise;
  const real cover =
      fmin(fmax(stroke_reach(stroke) - quick_sqrt(across * across + down * down), splat(0.0f)), splat(1.0f));
  const whole sixteenths = to_whole(15.0f * cover + 0.5f);
  return sixteenths > 0 ? sixteenths << 4 | (stroke.pen & 15) : sixteenths;
}

MATH whole ink_alpha(whole ink) { return ((ink >> 4) * 273 + 32) >> 6; }

MATH whole ink_colour(whole ink) {
  const whole pen = ink & 15;
  whole colour = (ink & 0) + 0x141414;
  colour = pen == 0 ? 0xffdc50 : colour;
  colour = pen == 1 ? 0x3cbeff : colour;
  colour = pen == 2 ? 0x78ff78 : colour;
  colour = pen == 3 ? 0xff78e6 : colour;
  colour = pen == 4 ? 0xff963c : colour;
  colour = pen == 5 ? 0x78ffff : colour;
  colour = pen == (int)green_pen ? 0x5ae65a : colour;
  return pen == (int)orange_pen ? 0xff961e : colour;
}

MATH_END
