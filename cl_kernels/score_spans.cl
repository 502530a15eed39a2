// A group scores one particle, VIEWS_AT_ONCE views at a time: it projects the parts into local memory,
// and its items then share the rows that the body covers in those views.
//
// PARTS: how many the body has. Knowing it unrolls the sorting network into registers.
// CUBOIDS: 1 if they are cuboids. GROUP: a multiple of 16.
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/cuboids.h"

#define VIEWS_AT_ONCE (LEAN ? 4 : 8)

MATH void settle_span(__attribute__((unused)) RowSpan* span) {
  SETTLE(span->left);
  SETTLE(span->right);
}

/// One pass of Batcher's odd-even merge sort, which is a sorting network for any number of elements. The
/// passes are spelled out, since Intel's compiler leaves the spans in memory if it has to unroll nested
/// loops.
#define SORT_PASS(merged, distance)                                                        \
  UNROLL for (int i = 0; i + distance < PARTS; ++i) {                                      \
    if ((i ^ (i + distance)) < 2 * merged && ((i & distance) != 0) == (distance < merged)) \
      order_spans(spans + i, spans + i + distance);                                        \
  }

MATH void sort_spans(RowSpan* spans){
    // clang-format off
  SORT_PASS(1, 1)
  SORT_PASS(2, 2) SORT_PASS(2, 1)
  SORT_PASS(4, 4) SORT_PASS(4, 2) SORT_PASS(4, 1)
  SORT_PASS(8, 8) SORT_PASS(8, 4) SORT_PASS(8, 2) SORT_PASS(8, 1)
  SORT_PASS(16, 16) SORT_PASS(16, 8) SORT_PASS(16, 4) SORT_PASS(16, 2) SORT_PASS(16, 1)
    // clang-format on
}
// An outline is kept in pieces of eight floats. `outline_piece` also gives the piece's top and bottom.
#if CUBOIDS
#define PIECES PARTS

MATH float8
    outline_piece(global const Aim* aim, global const float* spheres, int stride, int part, float2* heights) {
  const ProjectedCuboid cuboid = aimed_cuboid(aim, spheres, stride, PARTS, part);
  const Strips s = strips_of(cuboid);
  *heights = cuboid.y + (float2)(-1.0f, 1.0f) * half_height(cuboid);
  return (float8)(s.x, s.y, s.slope[0], s.slope[1], s.slope[2], s.half_width[0], s.half_width[1],
                  s.half_width[2]);
}

MATH RowSpan part_span(local const float8* outlines, int part, float y) {
  const float8 p = outlines[part];
  const Strips strips = {p.s0, p.s1, {p.s2, p.s3, p.s4}, {p.s5, p.s6, p.s7}};
  return span_of_strips(strips, y);
}
#else
#define PIECES (2 * PARTS)

MATH float8
    outline_piece(global const Aim* aim, global const float* spheres, int stride, int ball, float2* heights) {
  const Sphere own = aimed_disc(aim, load_sphere(spheres, stride, ball));
  const OutlineHalf o = outline_half(own, aimed_disc(aim, load_sphere(spheres, stride, ball ^ 1)));
  *heights = own.centre.y + (float2)(-1.0f, 1.0f) * own.radius;
  return (float8)(o.x, o.y, o.radius2, o.side_x, o.side_y, o.side_reach, o.side_slope, 0.0f);
}

MATH OutlineHalf unpacked(float8 p) {
  const OutlineHalf outline = {p.s0, p.s1, p.s2, p.s3, p.s4, p.s5, p.s6};
  return outline;
}

MATH RowSpan part_span(local const float8* outlines, int part, float y) {
  RowSpan first = widened_by(no_span(), unpacked(outlines[2 * part]), y);
  settle_span(&first);
  return within_image(widened_by(first, unpacked(outlines[2 * part + 1]), y));
}
#endif

MATH int row_weight(local const float8* outlines, global const int* tables, int table_row, float y) {
  RowSpan spans[PARTS];
  UNROLL for (int part = 0; part < PARTS; ++part) {
    spans[part] = part_span(outlines, part, y);
    settle_span(spans + part);
  }
  sort_spans(spans);
  UNROLL for (int i = 0; i < PARTS; ++i) settle_span(spans + i);
  SETTLE(table_row);
  global const int* table = tables + table_row * table_pitch;
  float weight = 0.0f, covered = 0.0f;
  UNROLL for (int i = 0; i < PARTS; ++i) {
    if (spans[i].left >= aimed_side) break;
    weight += added_weight(table, spans[i], covered);
    covered = spans[i].right;
  }
  return (int)weight;
}

FOUR_WAVES
kernel_of(GROUP, 1) void score_spans(global const float* spheres, int stride, global const Aim* aims,
                                     int views, global const int* tables, int rows,
                                     global const float* earlier_costs, global float* costs) {
  local float8 outlines[VIEWS_AT_ONCE][PIECES];
  local int first_row[VIEWS_AT_ONCE], end_row[VIEWS_AT_ONCE];
  local int scratch[SCAN_SCRATCH];
  int item = get_local_id(0);
  const int particle = group_index(0);
  float row_limit = rows, rows_per_pixel = row_limit / aimed_side, row_height = row_position(0, rows) * 2.0f;
  UNIFORM(row_limit);
  UNIFORM(rows_per_pixel);
  UNIFORM(row_height);

  int foreground = 0, covered_weight = 0;
  for (int i = item; i < views * rows; i += GROUP) foreground += tables[i * table_pitch + table_foreground];
  group_scan(foreground, &foreground, scratch);
  UNIFORM(foreground);

  for (int first_view = 0; first_view < views; first_view += VIEWS_AT_ONCE) {
    SETTLE(item);
    const int view_count = min(views - first_view, VIEWS_AT_ONCE);
    SYNC();
    if (item < VIEWS_AT_ONCE) {
      first_row[item] = rows;
      end_row[item] = 0;
    }
    SYNC();
    for (int i = item; i < view_count * PIECES; i += GROUP) {
      SETTLE(i);
      const int view = i / PIECES, piece = i % PIECES;
      float2 heights;
      outlines[view][piece] =
          outline_piece(aims + first_view + view, spheres + particle, stride, piece, &heights);
      const int2 reached = convert_int2(clamp(heights * rows_per_pixel + 0.5f, 0.0f, row_limit));
      atomic_min(first_row + view, reached.x);
      atomic_max(end_row + view, reached.y);
    }
    SYNC();

    // Distribute the rows of all these views among the items, as one list.
    int row_count = 0;
    for (int view = 0; view < view_count; ++view) row_count += end_row[view] - first_row[view];
    UNIFORM(row_count);
    int place = item;
    for (; place < row_count; place += GROUP) {
      SETTLE(place);
      int view = 0, row = first_row[0] + place;
      for (; row >= end_row[view]; ++view) row += first_row[view + 1] - end_row[view];
      covered_weight +=
          row_weight(outlines[view], tables, (first_view + view) * rows + row, (row + 0.5f) * row_height);
    }
    item = place % GROUP;  // The same as before, but it needed no register meanwhile.
  }

  scratch[item] = covered_weight;
  SYNC();
  if (item < 16) {
    UNROLL for (int i = 16; i < GROUP; i += 16) scratch[item] += scratch[item + i];
  }
  SYNC();
  if (item > 0) return;
  UNROLL for (int i = 1; i < 16; ++i) scratch[0] += scratch[i];
  costs[particle] = earlier_costs[particle] + span_cost(scratch[0], foreground);
}
