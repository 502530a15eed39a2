// Each band streams down the image with a few rows of every stage, which stay in the cache.
#include <algorithm>

#include "cl_kernels/math/flow_energy.h"
#include "host_tasks/flow.hpp"
#include "host_tasks/row_ring.hpp"

namespace marey::host {

using namespace math;

namespace {

/// The two images and the flow around each pixel of a row.
class WarpedRows {
 public:
  WarpedRows(ImagePair images, Field field, int first_row)
      : images_(images), field_(field), ring_(4, 3, field.layout.pitch) {
    warp(first_row - 1);
    warp(first_row);
  }

  struct Neighbourhood {
    real mean[9], change[9], u[9], v[9];
    FlowEquation equation;
  };

  /// Must be called for consecutive rows.
  void move_to(int y) {
    warp(y + 1);
    y_ = y;
    for (int i = 0; i < 12; ++i) rows_[i / 3][i % 3] = ring_.row(i / 3, y - 1 + i % 3);
  }

  [[nodiscard]] MATH Neighbourhood at(int x, const FlowEnergy& energy) const {
    Neighbourhood s;
    UNROLL for (int i = 0; i < 9; ++i) {
      const int column = x - 1 + i % 3;
      s.mean[i] = load(rows_[mean][i / 3] + column);
      s.change[i] = load(rows_[change][i / 3] + column);
      s.u[i] = load(rows_[u][i / 3] + column);
      s.v[i] = load(rows_[v][i / 3] + column);
    }
    const whole is_seen = lies_within(field_.layout.width, field_.layout.height,
                                      to_real(lane_indices(x)) + s.u[4], to_real(y_) + s.v[4]);
    s.equation = image_equation(s.mean, s.change, is_seen, energy);
    return s;
  }

 private:
  enum Plane { mean, change, u, v };

  void warp(int y) const {
    const auto [width, height] = images_.first.size;
    const int inside = clamp(y, 0, height - 1);
    const uchar *first = images_.first.row(inside), *second = images_.second.data;
    const float *from_u = field_.row(0, inside), *from_v = field_.row(1, inside);
    float* const to[4] = {ring_.row(mean, y), ring_.row(change, y), ring_.row(u, y), ring_.row(v, y)};
    for (int x = 0; x < width; x += lanes) {
      const real du = load(from_u + x), dv = load(from_v + x), own = load(first + x);
      const real other =
          sample_cubic(second, width, height, to_real(lane_indices(x)) + du, to_real(inside) + dv);
      store(to[mean] + x, 0.5f * (own + other));
      store(to[change] + x, other - own);
      store(to[u] + x, du);
      store(to[v] + x, dv);
    }
    for (float* row : to) {
      row[-1] = row[0];
      std::fill(row + width, row + field_.layout.pitch + 1, row[width - 1]);
    }
  }

  ImagePair images_;
  Field field_;
  RowRing<WarpedRows> ring_;
  const float* rows_[4][3] = {};
  int y_ = 0;
};

/// Red-black sweeps as a wavefront: each half sweep trails the one before it by a row. Even and odd columns
/// are stored separately, so that all lanes of a vector have the same colour.
class Relaxation {
 public:
  explicit Relaxation(FieldLayout layout)
      : layout_(layout), pairs_(padded(pieces(layout.width, 2))), ring_(2 * planes, half_sweeps + 2, pairs_) {
    ring_.clear();
  }

  void add_equations(const WarpedRows& warped, int y, FlowEnergy energy) const {
    const auto equation_at = [&](int x) __attribute__((always_inline)) {
      const auto s = warped.at(x, energy);
      return coupled_equation(s.equation, s.mean, s.change, s.u, s.v, lane_indices(x), y, layout_, energy);
    };
    float* const first = ring_.row(0, y);
    const std::ptrdiff_t pitch = ring_.row(1, y) - first;
    for (int pair = 0; pair < pairs_; pair += lanes) {
      const CoupledEquation a = equation_at(2 * pair), b = equation_at(2 * pair + lanes);
      const auto put = [&](Plane plane, real left, real right) {
        store(first + 2 * plane * pitch + pair, even_lanes(left, right));
        store(first + (2 * plane + 1) * pitch + pair, odd_lanes(left, right));
      };
      put(xx, a.inverse_xx, b.inverse_xx);
      put(xy, a.inverse_xy, b.inverse_xy);
      put(yy, a.inverse_yy, b.inverse_yy);
      put(side_u, a.u, b.u);
      put(side_v, a.v, b.v);
      put(right_weight, a.right_weight, b.right_weight);
      put(lower_weight, a.lower_weight, b.lower_weight);
    }
  }

  void clear_steps(int y) const {
    for (int i = 2 * step_u; i < 2 * planes; ++i) std::fill_n(ring_.row(i, y), pairs_, 0.0F);
  }

  void half_sweep(int y, int colour) const {
    const int parity = (y + colour) & 1;
    const std::ptrdiff_t plane = ring_.row(2, y) - ring_.row(0, y);
    float* const own = ring_.row(parity, y);
    const float* left = ring_.row(1 - parity, y) - 1 + parity;
    const float *upper = ring_.row(parity, y - 1), *lower = ring_.row(parity, y + 1);
    for (int i = 0; i < pairs_; i += lanes) {
      const auto of = [&](const float* pixels, Plane which) { return load(pixels + which * plane + i); };
      const CoupledEquation e{of(own, xx),     of(own, xy),           of(own, yy),          of(own, side_u),
                              of(own, side_v), of(own, right_weight), of(own, lower_weight)};
      const auto pull = [&](Plane step) {
        return of(left, right_weight) * of(left, step) + e.right_weight * of(left + 1, step) +
               of(upper, lower_weight) * of(upper, step) + e.lower_weight * of(lower, step);
      };
      const Shift step = relaxed({of(own, step_u), of(own, step_v)}, e, {pull(step_u), pull(step_v)});
      store(own + step_u * plane + i, step.u);
      store(own + step_v * plane + i, step.v);
    }
  }

  void apply_steps(int y, Field from, FieldView<float> to) const {
    for (const int axis : {0, 1}) {
      const float *even = ring_.row(2 * (step_u + axis), y), *odd = ring_.row(2 * (step_u + axis) + 1, y);
      const float* before = from.row(axis, y);
      float* after = to.row(axis, y);
      for (int i = 0, x = 0; i < pairs_; i += lanes, x += 2 * lanes) {
        store(after + x, stepped(load(before + x), interleaved<0>(load(even + i), load(odd + i))));
        store(after + x + lanes,
              stepped(load(before + x + lanes), interleaved<1>(load(even + i), load(odd + i))));
      }
    }
  }

 private:
  enum Plane { xx, xy, yy, side_u, side_v, right_weight, lower_weight, step_u, step_v, planes };

  FieldLayout layout_;
  int pairs_;
  RowRing<Relaxation> ring_;
};

/// Sums each coefficient of the equations over a window.
class Windows {
 public:
  Windows(int width, int radius)
      : width_(width),
        radius_(radius),
        latest_(5, 1, padded(width)),
        across_(5, 2 * radius + 1, padded(width)) {
    latest_.clear();
    for (int i = 0; i <= 2 * radius; ++i) weights_.push_back(window_weight(i - radius, radius));
  }

  void add_equations(const WarpedRows& warped, int y) const {
    float* const to[5] = {latest_.row(0, 0), latest_.row(1, 0), latest_.row(2, 0), latest_.row(3, 0),
                          latest_.row(4, 0)};
    for (int x = 0; x < width_; x += lanes) {
      const auto s = warped.at(x, {.brightness = 1});
      const FlowEquation e = total_flow_equation(s.equation, s.u[4], s.v[4]);
      store(to[0] + x, e.xx);
      store(to[1] + x, e.xy);
      store(to[2] + x, e.yy);
      store(to[3] + x, e.u);
      store(to[4] + x, e.v);
    }
    for (float* row : to) std::fill(row + width_, row + padded(width_), 0.0F);
    float* const sums = across_.row(0, y);
    const std::ptrdiff_t pitch = across_.row(1, y) - sums;
    for (int x = 0; x < width_; x += lanes) {
      real sum[5] = {};
      for (int i = 0; i <= 2 * radius_; ++i) {
        UNROLL for (int k = 0; k < 5; ++k) sum[k] += weights_[i] * load(to[k] + x - radius_ + i);
      }
      UNROLL for (int k = 0; k < 5; ++k) store(sums + k * pitch + x, sum[k]);
    }
  }

  void add_empty_row(int y) const {
    for (int k = 0; k < 5; ++k) std::fill_n(across_.row(k, y), padded(width_), 0.0F);
  }

  void solve(int y, Field from, FieldView<float> to) const {
    const float* rows[2 * max_window_radius + 1];
    for (int i = 0; i <= 2 * radius_; ++i) rows[i] = across_.row(0, y - radius_ + i);
    const std::ptrdiff_t pitch = across_.row(1, y) - across_.row(0, y);
    for (int x = 0; x < width_; x += lanes) {
      real sum[5] = {};
      for (int i = 0; i <= 2 * radius_; ++i) {
        UNROLL for (int k = 0; k < 5; ++k) sum[k] += weights_[i] * load(rows[i] + k * pitch + x);
      }
      const Shift flow = window_flow({sum[0], sum[1], sum[2], sum[3], sum[4]},
                                     {load(from.row(0, y) + x), load(from.row(1, y) + x)});
      store(to.row(0, y) + x, flow.u);
      store(to.row(1, y) + x, flow.v);
    }
  }

 private:
  int width_, radius_;
  RowRing<Windows, 0> latest_;
  RowRing<Windows, 1> across_;
  std::vector<float> weights_;
};

}  // namespace

template <>
void relax_flow<this_isa>(ImagePair images, Field from, FlowEnergy energy, FieldView<float> to) {
  constexpr int halo = half_sweeps - 1;
  const int height = from.layout.height;
  parallel_bands(height, 4 * halo, [&](int begin, int end) {
    const int first = max(begin - halo, 0);
    WarpedRows warped(images, from, first);
    const Relaxation relaxation(from.layout);
    for (int front = first; front < end + halo; ++front) {
      if (front < height) {
        warped.move_to(front);
        relaxation.add_equations(warped, front, energy);
      }
      relaxation.clear_steps(front + 1);
      for (int sweep = 0; sweep < half_sweeps; ++sweep) {
        const int y = front - sweep;
        if (y >= max(begin - halo + sweep, 0) && y < height) relaxation.half_sweep(y, sweep & 1);
      }
      if (front - halo >= begin) relaxation.apply_steps(front - halo, from, to);
    }
  });
}

template <>
void solve_windows<this_isa>(ImagePair images, Field from, int radius, FieldView<float> to) {
  const int height = from.layout.height;
  parallel_bands(height, 4 * radius, [&](int begin, int end) {
    WarpedRows warped(images, from, max(begin - radius, 0));
    const Windows windows(from.layout.width, radius);
    for (int front = begin - radius; front < end + radius; ++front) {
      if (front >= 0 && front < height) {
        warped.move_to(front);
        windows.add_equations(warped, front);
      } else {
        windows.add_empty_row(front);
      }
      if (front - radius >= begin) windows.solve(front - radius, from, to);
    }
  });
}

template <>
void weighted_median_flow<this_isa>(ImagePair images, Field from, int spacing, FieldView<float> to) {
  const int width = from.layout.width, height = from.layout.height;
  parallel_bands(height, 4 * spacing, [&](int begin, int end) {
    enum { grey, trust, u, v, planes };
    const RowRing<Field> ring(planes, 2 * spacing + 1, from.layout.pitch);
    WarpedRows warped(images, from, max(begin - spacing, 0));
    const auto add_row = [&](int y) {
      warped.move_to(y);
      float* const rows[planes] = {ring.row(grey, y), ring.row(trust, y), ring.row(u, y), ring.row(v, y)};
      for (int x = 0; x < width; x += lanes) {
        const auto s = warped.at(x, {});
        store(rows[grey] + x, load(&images.first(x, y)));
        store(rows[trust] + x, flow_trust(s.change, s.u, s.v));
        store(rows[u] + x, s.u[4]);
        store(rows[v] + x, s.v[4]);
      }
      for (float* row : rows) {
        std::fill_n(row - spacing, spacing, row[0]);
        std::fill_n(row + width, spacing, row[width - 1]);
      }
    };
    const std::ptrdiff_t pitch = ring.row(1, 0) - ring.row(0, 0);
    for (int y = begin, added = max(begin - spacing, 0); y < end; ++y) {
      while (added < min(y + spacing + 1, height)) add_row(added++);
      const float* const rows[3] = {ring.row(0, max(y - spacing, 0)), ring.row(0, y),
                                    ring.row(0, min(y + spacing, height - 1))};
      for (int x = 0; x < width; x += lanes) {
        real weights[9], us[9], vs[9];
        UNROLL for (int i = 0; i < 9; ++i) {
          const float* at = rows[i / 3] + x + (i % 3 - 1) * spacing;
          weights[i] = neighbour_weight(load(at + trust * pitch), load(at) - load(rows[1] + x));
          us[i] = load(at + u * pitch);
          vs[i] = load(at + v * pitch);
        }
        store(to.row(0, y) + x, weighted_median_of_9(us, weights));
        store(to.row(1, y) + x, weighted_median_of_9(vs, weights));
      }
    }
  });
}

template <>
void median_flow<this_isa>(Field from, FieldView<float> to) {
  const int width = from.layout.width, height = from.layout.height;
  parallel_bands(height, 16, [&](int begin, int end) {
    const RowRing<Field> ring(2, 5, from.layout.pitch);
    for (int i = 0; i < 2 * (end - begin + 4); ++i) {
      const int plane = i / (end - begin + 4), front = begin - 2 + i % (end - begin + 4);
      float *in = ring.row(1, 0), *across = ring.row(0, front);
      std::copy_n(from.row(plane, clamp(front, 0, height - 1)), width, in);
      in[-2] = in[-1] = in[0];
      in[width] = in[width + 1] = in[width - 1];
      for (int x = 0; x < width; x += lanes)
        store(across + x, median_of_5(load(in + x - 2), load(in + x - 1), load(in + x), load(in + x + 1),
                                      load(in + x + 2)));
      if (front < begin + 2) continue;
      const float* const rows[5] = {ring.row(0, 0), ring.row(0, 1), ring.row(0, 2), ring.row(0, 3),
                                    ring.row(0, 4)};
      float* out = to.row(plane, front - 2);
      for (int x = 0; x < width; x += lanes)
        store(out + x, median_of_5(load(rows[0] + x), load(rows[1] + x), load(rows[2] + x), load(rows[3] + x),
                                   load(rows[4] + x)));
    }
  });
}

}  // namespace marey::host
