// Each band streams down the image. Each step of a batch trails the one before it by a row, so the rows stay
// in the cache for the whole batch.
#include "cl_kernels/math/min_cut.h"

#include "cl_kernels/math/pixels.h"
#include "host_tasks/row_ring.hpp"
#include "host_tasks/segmentation.hpp"

namespace marey::host {

using namespace math;

namespace {

class CutRows {
 public:
  /// The first four are a pixel's state between batches.
  enum Part { share, ahead, right_flow, down_flow, gain, right_limit, down_limit, parts };
  static constexpr int state_planes = gain;

  CutRows(Size size, CutSolving solving)
      : size_(size), solving_(solving), ring_(parts, cut_batch + 2, padded(size.width)) {
    ring_.clear();
  }

  /// Without a `state`, it begins from `start` or from the gains.
  void load_row(int y, const float* terms, const float* state, const uchar* start) const {
    const std::ptrdiff_t row = std::ptrdiff_t{y} * size_.width;
    for (int i = 0; i < 3; ++i)
      std::copy_n(terms + i * size_.area() + row, size_.width, ring_.row(gain + i, y));
    if (state != nullptr) {
      for (int i = 0; i < state_planes; ++i)
        std::copy_n(state + i * size_.area() + row, size_.width, ring_.row(i, y));
      return;
    }
    float* const to[state_planes] = {ring_.row(share, y), ring_.row(ahead, y), ring_.row(right_flow, y),
                                     ring_.row(down_flow, y)};
    for (int x = 0; x < size_.width; x += lanes) {
      const real first =
          start != nullptr ? load(start + row + x) * (1.0f / 255) : first_share(load(terms + row + x));
      const real kept = lane_indices(x) < size_.width ? first : real{};
      UNROLL for (int i = 0; i < state_planes; ++i) store(to[i] + x, i <= ahead ? kept : real{});
    }
  }

  /// The row below must have had one step less, and the row above this one.
  void step(int y, bool is_top) const {
    float* const own = ring_.row(0, y);
    const std::ptrdiff_t pitch = ring_.row(1, y) - own;
    const float *lower = ring_.row(ahead, y + 1), *upper = ring_.row(down_flow, y - 1);
    const CutSolving solving = solving_;
    const int width = size_.width;
    for (int x = 0; x < width; x += lanes) {
      const auto of = [&](Part part, int dx = 0) { return load(own + part * pitch + x + dx); };
      const CutFlow flow = next_flow({of(right_flow), of(down_flow)}, of(ahead), of(ahead, 1),
                                     load(lower + x), {of(right_limit), of(down_limit)}, solving);
      store(own + right_flow * pitch + x, flow.right);
      store(own + down_flow * pitch + x, flow.down);
    }
    for (int x = 0; x < width; x += lanes) {
      const auto of = [&](Part part, int dx = 0) { return load(own + part * pitch + x + dx); };
      const real next = next_share(of(share), of(gain), {of(right_flow), of(down_flow)}, of(right_flow, -1),
                                   is_top ? real{} : load(upper + x), solving);
      store(own + ahead * pitch + x, 2.0f * next - of(share));
      store(own + share * pitch + x, next);
    }
  }

  void store_state(int y, float* state) const {
    for (int i = 0; i < state_planes; ++i)
      std::copy_n(ring_.row(i, y), size_.width, state + i * size_.area() + std::ptrdiff_t{y} * size_.width);
  }

  void store_shares(int y, uchar* shares) const {
    const float* row = ring_.row(share, y);
    for (int x = 0; x < size_.width; x += lanes)
      store_bytes(shares + x, rounded_byte(255.0f * load(row + x)), size_.width - x);
  }

 private:
  Size size_;
  CutSolving solving_;
  RowRing<CutRows> ring_;
};

}  // namespace

template <>
void solve_cut<this_isa>(HostContext& host, const float* terms, const uchar* start, CutSolving solving,
                         int batches, ImageView<uchar> shares) {
  const int height = shares.size.height;
  const std::int64_t floats = batches > 1 ? CutRows::state_planes * shares.size.area() : 0;
  const std::array states{host.scratch<float>(floats).data(), host.scratch<float>(floats).data()};
  for (int batch = 0; batch < batches; ++batch) {
    parallel_bands(height, 4 * cut_batch, [&](int begin, int end) {
      const CutRows rows(shares.size, solving);
      const int first = max(begin - cut_batch, 0);
      for (int front = first; front < end + cut_batch; ++front) {
        if (front < height) rows.load_row(front, terms, batch > 0 ? states[batch % 2] : nullptr, start);
        for (int y = min(front, height) - 1; y >= max(front - cut_batch, first); --y)
          rows.step(y, y == first);
        const int done = front - cut_batch;
        if (done < begin) continue;
        if (batch + 1 < batches) {
          rows.store_state(done, states[1 - batch % 2]);
        } else {
          rows.store_shares(done, shares.row(done));
        }
      }
    });
  }
}

}  // namespace marey::host
