#include "cl_kernels/math/spans.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// One vector of particles in one view. They are much alike, so each row needs only the few parts that
/// reach it in some lane.
whole covered_weight(const float* spheres, int stride, int parts, const Aim& aim, const int* tables,
                     int rows) {
  OutlineHalf outlines[2 * most_parts];
  uint changes[aimed_side + 1];  // A part's bit is set at its first row and at the row after its last.
  std::fill_n(changes, rows + 1, 0U);
  const float rows_per_pixel = to_real(rows) / to_real(aimed_side);
  for (int part = 0, ball = 0; part < parts; ++part, ball += 2) {
    const Sphere a = aimed_disc(&aim, load_sphere(spheres, stride, ball));
    const Sphere b = aimed_disc(&aim, load_sphere(spheres, stride, ball + 1));
    outlines[ball] = outline_half(a, b);
    outlines[ball + 1] = outline_half(b, a);
    const float top = least_of_lanes(fmin(a.centre.y - a.radius, b.centre.y - b.radius));
    const float bottom = -least_of_lanes(-fmax(a.centre.y + a.radius, b.centre.y + b.radius));
    for (const float y : {top, bottom})
      changes[to_whole(clamp(y * rows_per_pixel + 0.5f, 0.0f, to_real(rows)))] ^= 1U << part;
  }

  whole total{};
  uint reaching = 0;
  for (int row = 0; row < rows; ++row) {
    reaching ^= changes[row];
    RowSpan spans[most_parts];
    int count = 0;
    for (uint rest = reaching; rest != 0; rest &= rest - 1) {
      const std::ptrdiff_t part = std::countr_zero(rest);
      RowSpan span = span_of(outlines[2 * part], outlines[2 * part + 1], row_position(row, rows));
      for (int i = 0; i < count; ++i) order_spans(&spans[i], &span);
      spans[count++] = span;
    }

    // Most spans overlap the one before in every lane. Those merge, and need no look-ups of their own.
    const int* table = tables + std::ptrdiff_t{row} * table_pitch;
    real weight{};
    real covered{};
    for (int i = 0; i < count; ++i) {
      RowSpan merged = spans[i];
      while (i + 1 < count && true_lanes(spans[i + 1].left > merged.right) == 0)
        merged.right = spans[++i].right;
      weight += added_weight(table, merged, covered);
      covered = merged.right;
    }
    total += to_whole(weight);
  }
  return total;
}

}  // namespace

template <>
void score_spans<this_isa>(HostContext& host, const float* spheres, int count, int parts,
                           std::span<const Aim> aims, const int* tables, int rows, const float* earlier_costs,
                           float* costs) {
  const int views = static_cast<int>(aims.size());
  const int vectors = pieces(count, lanes);
  const auto weights = host.scratch<whole>(std::int64_t{views} * vectors);
  parallel_for(views * vectors, 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const std::ptrdiff_t view = i / vectors;
      weights[i] = covered_weight(spheres + std::ptrdiff_t{i % vectors} * lanes, particle_stride(count),
                                  parts, aims[view], tables + view * rows * table_pitch, rows);
    }
  });

  int foreground = 0;
  for (int row = 0; row < views * rows; ++row) foreground += tables[row * table_pitch + table_foreground];
  for (int vector = 0, first = 0; vector < vectors; ++vector, first += lanes) {
    whole sum{};
    for (int view = 0; view < views; ++view) sum += weights[view * vectors + vector];
    store(costs + first, load(earlier_costs + first) + span_cost(sum, foreground));
  }
}

}  // namespace marey::host
