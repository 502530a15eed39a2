// A group scores one particle, VIEWS_AT_ONCE views at a time: it projects the parts into local memory,
// and its items then share the rows that the body covers in those views.
//
// PARTS: how many the body has. Knowing it unrolls the sort into registers.
// CUBOIDS: 1 if they are cuboids. GROUP: a multiple of 16.
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/cuboids.h"

#define VIEWS_AT_ONCE (LEAN ? 4 : 8)

/// An outline is kept in pieces of eight floats. Those of all views lie side by side, since neighbouring
/// items take the same row of different views.
#define PIECES (CUBOIDS ? 1 : 2)
typedef struct {
  float4 pieces[PARTS][2 * PIECES][VIEWS_AT_ONCE];
  uint rows[VIEWS_AT_ONCE][PARTS + 1];  ///< Each part's, by `packed_rows`.
} Outlines;

MATH void store_piece(local Outlines* outlines, int part, int piece, int view, float8 numbers) {
  outlines->pieces[part][2 * piece][view] = numbers.lo;
  outlines->pieces[part][2 * piece + 1][view] = numbers.hi;
}

MATH float8 load_piece(local const Outlines* outlines, int part, int piece, int view) {
  return (float8)(outlines->pieces[part][2 * piece][view], outlines->pieces[part][2 * piece + 1][view]);
}

// `store_outline` returns the part's top and bottom.
#if CUBOIDS
MATH float2 store_outline(global const Aim* aim, global const float* spheres, int stride, int part, int view,
                          local Outlines* outlines) {
  const ProjectedCuboid cuboid = aimed_cuboid(aim, spheres, stride, PARTS, part);
  const Strips s = strips_of(cuboid);
  store_piece(outlines, part, 0, view,
              (float8)(s.x, s.y, s.slope[0], s.slope[1], s.slope[2], s.half_width[0], s.half_width[1],
                       s.half_width[2]));
  return cuboid.y + (float2)(-1.0f, 1.0f) * half_height(cuboid);
}

MATH RowSpan part_span(local const Outlines* outlines, int part, int view, float y) {
  const float8 p = load_piece(outlines, part, 0, view);
  const Strips strips = {p.s0, p.s1, {p.s2, p.s3, p.s4}, {p.s5, p.s6, p.s7}};
  return span_of_strips(strips, y);
}
#else
MATH float8 packed_half(OutlineHalf o) {
  return (float8)(o.x, o.y, o.radius2, o.side_x, o.side_y, o.side_reach, o.side_slope, 0.0f);
}

MATH OutlineHalf unpacked_half(float8 p) {
  const OutlineHalf outline = {p.s0, p.s1, p.s2, p.s3, p.s4, p.s5, p.s6};
  return outline;
}

MATH float2 store_outline(global const Aim* aim, global const float* spheres, int stride, int part, int view,
                          local Outlines* outlines) {
  const Sphere a = aimed_disc(aim, load_sphere(spheres, stride, 2 * part)),
               b = aimed_disc(aim, load_sphere(spheres, stride, 2 * part + 1));
  store_piece(outlines, part, 0, view, packed_half(outline_half(a, b)));
  store_piece(outlines, part, 1, view, packed_half(outline_half(b, a)));
  return (float2)(fmin(a.centre.y - a.radius, b.centre.y - b.radius),
                  fmax(a.centre.y + a.radius, b.centre.y + b.radius));
}

MATH RowSpan part_span(local const Outlines* outlines, int part, int view, float y) {
  RowSpan first = widened_by(no_span(), unpacked_half(load_piece(outlines, part, 0, view)), y);
  SETTLE(first.left);
  SETTLE(first.right);
  return within_image(widened_by(first, unpacked_half(load_piece(outlines, part, 1, view)), y));
}
#endif

/// Rows from `first` up to `end`, in a form that one subtraction tests at both ends.
MATH uint packed_rows(int first, int end) { return first | (aimed_side - end) << 16; }

/// A bit for each part that reaches into the row.
MATH uint parts_in_row(local const Outlines* outlines, int view, int row) {
  const uint guards = 0x80008000U, own = packed_rows(row, row + 1) | guards;
  uint parts = 0;
  UNROLL for (int part = 0; part < PARTS; ++part) parts |=
      (~(own - outlines->rows[view][part]) & guards) == 0 ? 1U << part : 0;
  return parts;
}

/// Returns their number. A row meets only a few of the parts, so their spans are sorted by insertion.
MATH int find_sorted_spans(local const Outlines* outlines, int view, uint parts, float y, RowSpan* spans) {
#if LEAN  // Intel's compiler leaves the spans in memory if it has to unroll nested loops.
  UNROLL for (int i = 0; i < PARTS; ++i) spans[i].left = spans[i].right = NOWHERE;
  int count = 0;
  for (; parts != 0; ++count) {
    const int part = 31 - clz(parts);
    parts ^= 1U << part;
    RowSpan span = part_span(outlines, part, view, y);
    UNROLL for (int k = 0; k < PARTS; ++k) {
      if (k / 4 * 4 > count) continue;
      order_spans(spans + k, &span);
      SETTLE(spans[k].left);
      SETTLE(spans[k].right);
    }
  }
#else
  const int count = popcount(parts);
  UNROLL for (int i = 0; i < PARTS; ++i) {
    if (parts == 0) continue;  // With `break`, NVIDIA's compiler would not unroll the loop.
    const int part = 31 - clz(parts);
    parts ^= 1U << part;
    spans[i] = part_span(outlines, part, view, y);
    UNROLL for (int k = PARTS - 1; k > 0; --k) {
      if (k <= i) order_spans(spans + k - 1, spans + k);
    }
  }
#endif
  return count;
}

/// Only the ends of the spans' union are looked up, and up to three of its pieces together.
MATH int union_weight(const RowSpan* spans, int count, global const int* table) {
  RowSpan pieces[3] = {{0.0f, 0.0f}, {0.0f, 0.0f}, {0.0f, 0.0f}};
  float weight = 0.0f, left = spans[0].left;
  UNROLL for (int i = 0; i < PARTS; ++i) {
    if (i >= count) continue;
    const float next = i + 1 == count ? NOWHERE : spans[min(i + 1, PARTS - 1)].left;
    if (next > spans[i].right) {
      if (i >= 3 && pieces[2].right > 0.0f) weight += added_weight(table, pieces[2], 0.0f);
      pieces[2] = pieces[1];
      pieces[1] = pieces[0];
      pieces[0].left = left;
      pieces[0].right = spans[i].right;
      left = next;
    }
  }
  int entries[6];
  UNROLL for (int i = 0; i < 6; ++i) entries[i] =
      pieces[i / 2].right > 0.0f ? table[(int)(i % 2 ? pieces[i / 2].right : pieces[i / 2].left)] : 0;
  UNROLL for (int i = 0; i < 3; ++i) weight +=
      sum_within(entries[2 * i + 1], pieces[i].right) - sum_within(entries[2 * i], pieces[i].left);
  return (int)weight;
}

MATH int2 view_and_row(int index, int view_count, float per_view) {
  const int row = (index + 0.5f) * per_view;
  return (int2)(index - row * view_count, row);
}

FOUR_WAVES
kernel_of(GROUP, 1) void score_spans(global const float* spheres, int stride, global const Aim* aims,
                                     int views, global const int* tables, int rows,
                                     global const float* earlier_costs, global float* costs) {
  local Outlines outlines;
  local int first_row, end_row;
  local int2 totals[GROUP];
  int item = get_local_id(0);
  const int particle = group_index(0);
  float row_limit = rows, rows_per_pixel = row_limit / aimed_side, row_height = row_position(0, rows) * 2.0f;
  UNIFORM(row_limit);
  UNIFORM(rows_per_pixel);
  UNIFORM(row_height);

  int foreground = 0;
  for (int i = item; i < views * rows; i += GROUP) foreground += tables[i * table_pitch + table_foreground];
  totals[item] = (int2)(0, foreground);
  for (int first_view = 0; first_view < views; first_view += VIEWS_AT_ONCE) {
    SETTLE(item);
    const int view_count = min(views - first_view, VIEWS_AT_ONCE);
    float per_view = 1.0f / view_count;
    UNIFORM(per_view);
    SYNC();
    if (item == 0) {
      first_row = rows;
      end_row = 0;
    }
    SYNC();
    for (int i = item; i < view_count * PARTS; i += GROUP) {
      SETTLE(i);
      const int part = (i + 0.5f) * per_view, view = i - part * view_count;
      const float2 heights =
          store_outline(aims + first_view + view, spheres + particle, stride, part, view, &outlines);
      const int2 reached = convert_int2(clamp(heights * rows_per_pixel + 0.5f, 0.0f, row_limit));
      outlines.rows[view][part] = packed_rows(reached.x, reached.y);
      atomic_min(&first_row, reached.x);
      atomic_max(&end_row, reached.y);
    }
    SYNC();

    // Neighbouring items take the same height in all views, and so meet about as many parts.
    const int first = first_row * view_count, count = end_row * view_count - first;
    int place = item;
    for (; place < count; place += GROUP) {
      SETTLE(place);
      int2 at = view_and_row(first + place, view_count, per_view);
      const uint parts = parts_in_row(&outlines, at.x, at.y);
      if (parts == 0) continue;
      RowSpan spans[PARTS];
      const int span_count = find_sorted_spans(&outlines, at.x, parts, (at.y + 0.5f) * row_height, spans);
      SETTLE(place);  // What follows from it needs no register meanwhile.
      at = view_and_row(first + place, view_count, per_view);
      totals[(uint)place % GROUP].x +=
          union_weight(spans, span_count, tables + ((first_view + at.x) * rows + at.y) * table_pitch);
    }
    item = (uint)place % GROUP;
  }

  SYNC();
  if (item < 16) {
    UNROLL for (int i = 16; i < GROUP; i += 16) totals[item] += totals[item + i];
  }
  SYNC();
  if (item > 0) return;
  int2 total = 0;
  UNROLL for (int i = 0; i < 16; ++i) total += totals[i];
  costs[particle] = earlier_costs[particle] + span_cost(total.x, total.y);
}
