// A group scores one particle, VIEWS_AT_ONCE views at a time: it projects the parts into local memory,
// and its items then share the rows that the body covers in those views.
//
// PARTS: how many the body has. Knowing it unrolls the sorting network into registers.
// CUBOIDS: 1 if they are cuboids. GROUP: a multiple of 16.
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/cuboids.h"

#define VIEWS_AT_ONCE 8

/// Batcher's odd-even merge sort: a sorting network for any number of elements.
MATH void sort_spans(RowSpan* spans) {
  UNROLL for (int level = 0; level < 5; ++level) {
    UNROLL for (int pass = 0; pass < 5; ++pass) {
      const int merged = 1 << level, distance = merged >> pass;
      UNROLL for (int i = 0; i < PARTS; ++i) {
        const int compares = pass <= level && i + distance < PARTS && (i ^ (i + distance)) < 2 * merged &&
                             ((i & distance) != 0) == (pass > 0);
        if (compares) order_spans(spans + i, spans + i + distance);
      }
    }
  }
}

// An outline is kept in pieces of eight floats. `outline_piece` also gives the piece's top and bottom.
#if CUBOIDS
#define PIECES PARTS

MATH float8 outline_piece(global const Aim* aim, global const float* spheres, int stride, int part,
                          float2* heights) {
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

MATH float8 outline_piece(global const Aim* aim, global const float* spheres, int stride, int ball,
                          float2* heights) {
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
  return span_of(unpacked(outlines[2 * part]), unpacked(outlines[2 * part + 1]), y);
}
#endif

MATH int row_weight(local const float8* outlines, global const int* table, float y) {
  RowSpan spans[PARTS];
  UNROLL for (int part = 0; part < PARTS; ++part) spans[part] = part_span(outlines, part, y);
  sort_spans(spans);
  float weight = 0.0f, covered = 0.0f;
  UNROLL for (int i = 0; i < PARTS; ++i) {
    if (spans[i].left >= aimed_side) break;
    weight += added_weight(table, spans[i], covered);
    covered = spans[i].right;
  }
  return (int)weight;
}

kernel_of(GROUP, 1) void score_spans(global const float* spheres, int stride, global const Aim* aims,
                                     int views, global const int* tables, int rows,
                                     global const float* earlier_costs, global float* costs) {
  local float8 outlines[VIEWS_AT_ONCE][PIECES];
  local int first_row[VIEWS_AT_ONCE], end_row[VIEWS_AT_ONCE];
  local int scratch[SCAN_SCRATCH];
  const int item = get_local_id(0), particle = get_global_id(0) / GROUP;
  const float rows_per_pixel = (float)rows / aimed_side;

  int foreground = 0, covered_weight = 0;
  for (int i = item; i < views * rows; i += GROUP) foreground += tables[i * table_pitch + table_foreground];

  for (int first_view = 0; first_view < views; first_view += VIEWS_AT_ONCE) {
    const int view_count = min(views - first_view, VIEWS_AT_ONCE);
    SYNC();
    if (item < VIEWS_AT_ONCE) {
      first_row[item] = rows;
      end_row[item] = 0;
    }
    SYNC();
    for (int i = item; i < view_count * PIECES; i += GROUP) {
      const int view = i / PIECES, piece = i % PIECES;
      float2 heights;
      outlines[view][piece] =
          outline_piece(aims + first_view + view, spheres + particle, stride, piece, &heights);
      const int2 reached = convert_int2(clamp(heights * rows_per_pixel + 0.5f, 0.0f, (float)rows));
      atomic_min(first_row + view, reached.x);
      atomic_max(end_row + view, reached.y);
    }
    SYNC();

    // Distribute the rows of all these views among the items, as one list.
    int row_count = 0;
    for (int view = 0; view < view_count; ++view) row_count += end_row[view] - first_row[view];
    for (int place = item; place < row_count; place += GROUP) {
      int view = 0, row = first_row[0] + place;
      for (; row >= end_row[view]; ++view) row += first_row[view + 1] - end_row[view];
      global const int* table = tables + ((first_view + view) * rows + row) * table_pitch;
      covered_weight += row_weight(outlines[view], table, row_position(row, rows));
    }
  }

  group_scan(foreground, &foreground, scratch);
  group_scan(covered_weight, &covered_weight, scratch);
  if (item == 0) costs[particle] = earlier_costs[particle] + span_cost(covered_weight, foreground);
}
