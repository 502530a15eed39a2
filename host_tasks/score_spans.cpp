#include "cl_kernels/math/cuboids.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// A part of one vector of particles in one view.
struct CapsuleOutline {
  OutlineHalf halves[2];
  real top, bottom;

  void place(const Aim& aim, const float* spheres, int stride, int /*parts*/, int part) {
    const Sphere a = aimed_disc(&aim, load_sphere(spheres, stride, 2 * part));
    const Sphere b = aimed_disc(&aim, load_sphere(spheres, stride, 2 * part + 1));
    halves[0] = outline_half(a, b);
    halves[1] = outline_half(b, a);
    top = fmin(a.centre.y - a.radius, b.centre.y - b.radius);
    bottom = fmax(a.centre.y + a.radius, b.centre.y + b.radius);
  }
  [[nodiscard]] RowSpan span(float y) const { return span_of(halves[0], halves[1], y); }
};

struct CuboidOutline {
  Strips strips;
  real top, bottom;

  void place(const Aim& aim, const float* spheres, int stride, int parts, int part) {
    const ProjectedCuboid cuboid = aimed_cuboid(&aim, spheres, stride, parts, part);
    strips = strips_of(cuboid);
    top = cuboid.y - half_height(cuboid);
    bottom = cuboid.y + half_height(cuboid);
  }
  [[nodiscard]] RowSpan span(float y) const { return span_of_strips(strips, y); }
};

/// The covered weight for one vector of particles in one view. The particles are much alike, so each row
/// needs only the few parts that reach it in some lane.
template <class Outline>
whole covered_weight(const float* spheres, int stride, int parts, const Aim& aim, const int* tables,
                     int rows) {
  Outline outlines[max_parts];
  uint changes[aimed_side + 1];  // A part's bit is set at its first row and at the row after its last.
  std::fill_n(changes, rows + 1, 0U);
  const float rows_per_pixel = to_real(rows) / to_real(aimed_side);
  for (int part = 0; part < parts; ++part) {
    outlines[part].place(aim, spheres, stride, parts, part);
    for (const float y : {min_of_lanes(outlines[part].top), -min_of_lanes(-outlines[part].bottom)})
      changes[to_whole(clamp(y * rows_per_pixel + 0.5f, 0.0f, to_real(rows)))] ^= 1U << part;
  }

  whole total{};
  uint reaching = 0;
  for (int row = 0; row < rows; ++row) {
    reaching ^= changes[row];
    RowSpan spans[max_parts];
    int count = 0;
    for (uint rest = reaching; rest != 0; rest &= rest - 1) {
      RowSpan span = outlines[std::countr_zero(rest)].span(row_position(row, rows));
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
void score_spans<this_isa>(HostContext& host, const float* spheres, int count, Range particles, int parts,
                           bool cuboids, std::span<const Aim> aims, const int* tables, int rows,
                           const float* earlier_costs, float* costs) {
  const int views = static_cast<int>(aims.size());
  const int vectors = pieces(particles.size(), lanes);
  const auto weights = host.scratch<whole>(std::int64_t{views} * vectors);
  const auto weigh = cuboids ? covered_weight<CuboidOutline> : covered_weight<CapsuleOutline>;
  parallel_for(views * vectors, 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const std::ptrdiff_t view = i / vectors;
      weights[i] = weigh(spheres + particles.begin + std::ptrdiff_t{i % vectors} * lanes,
                         particle_stride(count), parts, aims[view], tables + view * rows * table_pitch, rows);
    }
  });

  int foreground = 0;
  for (int row = 0; row < views * rows; ++row) foreground += tables[row * table_pitch + table_foreground];
  for (int vector = 0, first = particles.begin; vector < vectors; ++vector, first += lanes) {
    whole sum{};
    for (int view = 0; view < views; ++view) sum += weights[view * vectors + vector];
    store(costs + first, load(earlier_costs + first) + span_cost(sum, foreground));
  }
}

}  // namespace marey::host
