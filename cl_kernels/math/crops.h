// Cutting a network's input out of a view, and reading landmarks from its output.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/crops.h"
#include "cl_kernels/records/studio.h"

MATH_BEGIN

/// From 0 to 255.
typedef struct {
  real red, green, blue;
} CropColour;

MATH real mixed_byte(whole left, whole right, int shift, real fraction) {
  const real first = to_real(left >> shift & 255);
  return first + fraction * (to_real(right >> shift & 255) - first);
}

/// Adds a bilinear sample. Beyond the image its border repeats.
MATH void add_bilinear(GLOBAL const uchar* image, ImagePlace place, real x, real y, CropColour* sum) {
  const real inner_x = clamp(x, 0.0f, to_real(place.width - 1)),
             inner_y = clamp(y, 0.0f, to_real(place.height - 1));
  const whole column = to_whole(inner_x), row = to_whole(inner_y);
  const real right = inner_x - to_real(column), lower = inner_y - to_real(row);
  UNROLL for (int line = 0; line < 2; ++line) {
    const whole at = 3 * ((line == 0 ? row : row + 1 < place.height ? row + 1 : row) * place.width + column);
    const whole a = gather_four_bytes(image, at), b = gather_four_bytes(image, at + 3);
    const real weight = line == 0 ? 1.0f - lower : lower;
    sum->blue += weight * mixed_byte(a, b, 0, right);
    sum->green += weight * mixed_byte(a, b, 8, right);
    sum->red += weight * mixed_byte(a, b, 16, right);
  }
}

/// Adds the nearest pixel.
MATH void add_nearest(GLOBAL const uchar* image, ImagePlace place, real x, real y, CropColour* sum) {
  const whole column = to_whole(clamp(x + 0.5f, 0.0f, to_real(place.width - 1)));
  const whole row = to_whole(clamp(y + 0.5f, 0.0f, to_real(place.height - 1)));
  const whole bytes = gather_four_bytes(image, 3 * (row * place.width + column));
  sum->blue += to_real(bytes & 255);
  sum->green += to_real(bytes >> 8 & 255);
  sum->red += to_real(bytes >> 16 & 255);
}

/// How grey a point is, from 0 to 1. A later cover lies over the earlier ones.
MATH real greyness(GLOBAL const Crop* crop, real x, real y) {
  real grey = splat(0.0f);
  for (int i = 0; i < crop->cover_count; ++i) {
    const CropCover c = crop->covers[i];
    const real dx = x - c.x, dy = y - c.y;
    const real along =
        clamp((dx * c.to_x + dy * c.to_y) * (1.0f / (c.to_x * c.to_x + c.to_y * c.to_y + 1e-6f)), 0.0f, 1.0f);
    const real away_x = dx - along * c.to_x, away_y = dy - along * c.to_y;
    const real inside = clamp(
        2.0f - (away_x * away_x + away_y * away_y) * (1.5f / (c.radius * c.radius + 1e-6f)), 0.0f, 1.0f);
    grey += inside * (to_real(c.is_grey) - grey);
  }
  return grey;
}

/// One pixel of a crop with `side` pixels each way. A crop that shrinks its view by over 2 averages four
/// pixels, since aliasing makes landmarks jitter. Beyond the image it is black, or repeats the border.
MATH CropColour crop_pixel(GLOBAL const uchar* colours, ImagePlace place, GLOBAL const Crop* crop, int side,
                           int has_black_border, real column, real row) {
  const float step = 1.0f / to_real(side);
  const float ux = step * crop->across[0], uy = step * crop->across[1];
  const float vx = step * crop->down[0], vy = step * crop->down[1];
  const real u = column + 0.5f * to_real(1 - side), v = row + 0.5f * to_real(1 - side);
  const real x = crop->centre[0] + u * ux + v * vx, y = crop->centre[1] + u * uy + v * vy;

  CropColour sum = {splat(0.0f), splat(0.0f), splat(0.0f)};
  GLOBAL const uchar* image = colours + 3 * (long)place.offset;
  const int samples = ux * ux + uy * uy > 4.0f ? 4 : 1;
  if (samples == 1) {
    add_bilinear(image, place, x, y, &sum);
  } else {
    UNROLL for (int i = 0; i < 4; ++i) {
      const float du = to_real(i % 2) * 0.5f - 0.25f, dv = to_real(i / 2) * 0.5f - 0.25f;
      add_nearest(image, place, x + (du * ux + dv * vx), y + (du * uy + dv * vy), &sum);
    }
  }

  const real inside =
      fmin(fmin(x + 1.0f, to_real(place.width) - x), fmin(y + 1.0f, to_real(place.height) - y));
  const real shown = has_black_border ? clamp(inside, 0.0f, 1.0f) : splat(1.0f);
  const real grey = greyness(crop, x, y);
  const real scale = shown * (1.0f - grey) * (1.0f / to_real(samples)), shift = shown * grey * 128.0f;
  const CropColour colour = {sum.red * scale + shift, sum.green * scale + shift, sum.blue * scale + shift};
  return colour;
}

MATH float chance_of(float logit) { return 1.0f / (1.0f + exp(-logit)); }

/// Nearly the logistic function, as a byte, with no exponential.
MATH whole mask_byte(real logit) {
  const real x = clamp(logit, -8.0f, 8.0f);
  return to_whole(clamp(127.5f + 136.0f * x * quick_rsqrt(x * x + 4.0f), 0.0f, 255.0f));
}

/// The network regresses each point, and draws a heat map for it. Where that is sure, its centroid around the
/// regressed point is the more exact.
MATH Landmark read_landmark(GLOBAL const float* outputs, LandmarkLayout layout, int index) {
  GLOBAL const float* own = outputs + layout.points + 5 * index;
  const float scale = 1.0f / to_real(landmark_side);
  Landmark point = {clamp(own[0] * scale, -2.0f, 3.0f), clamp(own[1] * scale, -2.0f, 3.0f),
                    clamp(own[2] * scale, -3.0f, 3.0f), chance_of(fmin(own[3], own[4])), 0.0f};
  const int column = (int)floor(point.u * to_real(heat_side)), row = (int)floor(point.v * to_real(heat_side));
  float sum = 1e-9f, sum_x = 0.0f, sum_y = 0.0f;
  for (int y = max(row - 3, 0); y <= min(row + 3, heat_side - 1); ++y) {
    for (int x = max(column - 3, 0); x <= min(column + 3, heat_side - 1); ++x) {
      const float heat = chance_of(outputs[layout.heat + (y * heat_side + x) * landmark_count + index]);
      point.heat = fmax(point.heat, heat);
      sum += heat;
      sum_x += heat * to_real(x);
      sum_y += heat * to_real(y);
    }
  }
  const float trust = clamp((point.heat - 0.4f) * 5.0f, 0.0f, 1.0f);
  point.u += trust * (sum_x / (sum * to_real(heat_side)) - point.u);
  point.v += trust * (sum_y / (sum * to_real(heat_side)) - point.v);
  return point;
}

MATH_END
