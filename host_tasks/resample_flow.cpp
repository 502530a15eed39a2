#include "cl_kernels/math/flow_field.h"
#include "host_tasks/flow.hpp"
#include "host_tasks/row_ring.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Calls `use(y, u, v)` for each row of the field upsampled to `level`. It interpolates vertically and then
/// doubles along the row, which equals `field_at` but needs no gathers.
template <class Use>
void for_enlarged_rows(Field from, int level, Size size, const Use& use) {
  const int doublings = from.layout.level - level;
  const float scale = level_scale(from.layout.level, level);
  parallel_for(size.height, 16, [&](int begin, int end) {
    const RowRing<Field> ring(2, 2, (padded(from.layout.width) << doublings) + 2 * lanes);
    for (int y = begin; y < end; ++y) {
      const int upper = y >> doublings, lower = min(upper + 1, from.layout.height - 1);
      const real share = splat(to_real(y) / scale - to_real(upper));
      for (const int plane : {0, 1}) {
        int width = from.layout.width;
        float* row = ring.row(plane, 0);
        for (int x = 0; x < width; x += lanes)
          store(row + x,
                scale * blend(load(from.row(plane, upper) + x), load(from.row(plane, lower) + x), share));
        for (int done = 1; done <= doublings; ++done, width *= 2) {
          row[width] = row[width - 1];
          const float* narrow = std::exchange(row, ring.row(plane, done));
          for (int x = 0; x < width; x += lanes) {
            const real own = load(narrow + x), middle = 0.5f * (own + load(narrow + x + 1));
            store(row + 2 * x, interleaved<0>(own, middle));
            store(row + 2 * x + lanes, interleaved<1>(own, middle));
          }
        }
      }
      use(y, ring.row(0, doublings), ring.row(1, doublings));
    }
  });
}

}  // namespace

template <>
void resample_flow<this_isa>(Field from, float max_flow, FieldView<float> to) {
  const auto put = [&](int x, int y, Shift flow) {
    store(to.row(0, y) + x, clamp(flow.u, -max_flow, max_flow));
    store(to.row(1, y) + x, clamp(flow.v, -max_flow, max_flow));
  };
  const int width = to.layout.width;
  if (from.layout.level >= to.layout.level) {
    return for_enlarged_rows(from, to.layout.level, {width, to.layout.height},
                             [&](int y, const float* u, const float* v) {
                               for (int x = 0; x < width; x += lanes) put(x, y, {load(u + x), load(v + x)});
                             });
  }
  parallel_for(to.layout.height, 32, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < width; x += lanes)
        put(x, y,
            field_at(from.data, from.layout, to.layout.level, to_real(lane_indices(x)), splat(to_real(y))));
    }
  });
}

template <>
void expand_flow<this_isa>(Field from, ImageView<FlowVector> to) {
  const int width = to.size.width;
  for_enlarged_rows(from, 0, to.size, [&](int y, const float* u, const float* v) {
    int x = 0;
    for (; x + lanes <= width; x += lanes) {
      store(&to(x, y).u, interleaved<0>(load(u + x), load(v + x)));
      store(&to(x + lanes / 2, y).u, interleaved<1>(load(u + x), load(v + x)));
    }
    for (; x < width; ++x) to(x, y) = {u[x], v[x]};
  });
}

template <>
void check_flow<this_isa>(ImageView<const FlowVector> ahead, ImageView<const FlowVector> back,
                          ImageView<uchar> valid) {
  parallel_for(valid.size.height, 16, [&](int begin, int end) {
    const auto [width, height] = valid.size;
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < width; x += lanes) {
        const float* pairs = &ahead(x, y).u;
        const real left = load(pairs), right = load(pairs + lanes);
        store_bytes(&valid(x, y),
                    is_consistent({even_lanes(left, right), odd_lanes(left, right)}, &back.data->u, width,
                                  height, to_real(lane_indices(x)), splat(to_real(y))),
                    width - x);
      }
    }
  });
}

}  // namespace marey::host
