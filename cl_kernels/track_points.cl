// Pyramidal Lucas-Kanade, forward and back, with one work-group for each point. An item owns a short
// column of the window: its part of the template stays in registers, neighbouring items read
// neighbouring pixels, and each row that it interpolates serves two samples.
//
// WINDOW: the window's side. GROUP: at least WINDOW.
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/lucas_kanade.h"
#include "cl_kernels/math/pyramid.h"

#define STRIPS (GROUP / WINDOW)
#define ROWS ((WINDOW + STRIPS - 1) / STRIPS)

/// Reads `count` pixels down a column, repeating the border.
MATH void read_column(float* pixels, int count, global const uchar* pyramid, PyramidLevel level, int2 first,
                      float bias) {
  const int column = level.offset + clamp(first.x, 0, level.width - 1);
  UNROLL for (int i = 0; i < ROWS + 2; ++i) {
    if (i < count) pixels[i] = pyramid[column + clamp(first.y + i, 0, level.height - 1) * level.width] - bias;
  }
  UNROLL for (int i = 0; i < ROWS + 2; ++i) {
    if (i < count) SETTLE(pixels[i]);
  }
}

/// Samples ROWS points down a column that begins at `at`, repeating the border.
MATH void sample_column(float* samples, global const uchar* pyramid, PyramidLevel level, float2 at,
                        int2 offset, float bias) {
  const float2 corner = floor(at), fraction = at - corner;
  const int2 first = convert_int2(corner) + offset;
  const int left = level.offset + clamp(first.x, 0, level.width - 1);
  const int right = level.offset + clamp(first.x + 1, 0, level.width - 1);
  float upper = 0.0f;
  UNROLL for (int i = 0; i <= ROWS; ++i) {
    const int row = clamp(first.y + i, 0, level.height - 1) * level.width;
    const float a = pyramid[row + left], b = pyramid[row + right];
    const float lower = mad(fraction.x, b - a, a - bias);
    if (i > 0) samples[i - 1] = mad(fraction.y, lower - upper, upper);
    upper = lower;
    if (i % 4 == 3) SETTLE(upper);
  }
}

#if ROWS <= 8
FOUR_WAVES
#endif
kernel_of(GROUP, 1) void track_points(global const uchar* previous, global const uchar* current, int2 size,
                                      global const List* tracks, LkSettings settings, global List* moved) {
  local float scratch[SUM_SCRATCH(template_sum_count)] __attribute__((aligned(16)));
  const int item = get_local_id(0);
  int index = group_index(0);
  UNIFORM(index);
  if (index == 0 && item == 0) *moved = *tracks;
  const int exists = index < tracks->count;
  Track track = lk_begin(ITEMS(const Track, tracks)[exists ? index : 0], size.x, size.y);
  UNIFORM(track);
  int2 offset = (int2)(item % WINDOW, item / WINDOW * ROWS) - WINDOW / 2;

  const int passes = !exists || track.age <= 0 ? 0 : settings.most_return_px > 0.0f ? 2 : 1;
  for (int pass = 0; pass < passes && track.status == track_ok; ++pass) {
    global const uchar* from = pass == 0 ? previous : current;
    global const uchar* to = pass == 0 ? current : previous;
    float2 start = (float2)(track.x + track.dx, track.y + track.dy);
    UNIFORM(start);
    LkSearch search = {0};
    LkTemplate model = {0};

    for (int l = settings.levels; l >= 0; --l) {
      SETTLE(offset);
      const PyramidLevel level = pyramid_level(size.x, size.y, l);
      int2 anchor = (int2)(lk_anchor(start.x, l, level.width), lk_anchor(start.y, l, level.height));
      UNIFORM(anchor);
      float2 at = convert_float2(anchor);
      UNIFORM(at);
      float bias = from[level.offset + anchor.y * level.width + anchor.x];
      UNIFORM(bias);

      // Take the template and its gradient. Samples beyond the image carry no weight.
      float left[ROWS], right[ROWS], t[ROWS + 2], w[ROWS], gx[ROWS], gy[ROWS];
      read_column(left, ROWS, from, level, anchor + offset - (int2)(1, 0), bias);
      read_column(right, ROWS, from, level, anchor + offset + (int2)(1, 0), bias);
      read_column(t, ROWS + 2, from, level, anchor + offset - (int2)(0, 1), bias);
      float sums[template_sum_count] = {0};
      UNROLL for (int i = 0; i < ROWS; ++i) {
        const int inside = lk_inside(at.x + offset.x, at.y + (offset.y + i), level.width, level.height);
        w[i] = inside ? lk_weight(offset.x, WINDOW) * lk_weight(offset.y + i, WINDOW) : 0.0f;
        gx[i] = 0.5f * (right[i] - left[i]);
        gy[i] = 0.5f * (t[i + 2] - t[i]);
        lk_add_template(sums, w[i], t[i + 1], gx[i], gy[i], left[i] + right[i] - 2.0f * t[i + 1],
                        t[i] + t[i + 2] - 2.0f * t[i + 1]);
        UNROLL for (int k = 0; k < template_sum_count; ++k) SETTLE(sums[k]);
      }
      group_sums(sums, template_sum_count, scratch, template_sum_count);
      model = lk_template(sums, settings.least_texture);
      UNIFORM(model);

      search = lk_enter_level(search, model.usable);
      for (int iteration = 0; iteration < settings.iterations && !search.settled; ++iteration) {
        SETTLE(offset);
        float j[ROWS], match[match_sum_count] = {0};
        sample_column(j, to, level, at + (float2)(search.dx, search.dy), offset, bias);
        UNROLL for (int i = 0; i < ROWS; ++i) lk_add_match(match, w[i], t[i + 1], gx[i], gy[i], j[i]);
        group_sums(match, match_sum_count, scratch, template_sum_count);
        search = lk_step(search, model, match, bias, l);
        UNIFORM(search);
      }
    }
    SETTLE(settings.most_return_px);
    track = pass == 0 ? lk_check_forward(track, search, model, settings, size.x, size.y)
                      : lk_check_backward(track, search, settings);
    UNIFORM(track);
    UNIFORM(settings.most_return_px);
  }
  if (exists && all(offset == -WINDOW / 2)) ITEMS(Track, moved)[index] = lk_finish(track);
}
