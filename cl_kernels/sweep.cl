#include "cl_kernels/math/sweep.h"

enum {
  tile = 16,
  side = tile + 2 * RADIUS,
  window = 2 * RADIUS + 1,
  samples_each = (side * side + tile * tile - 1) / (tile * tile),
  keeps_window = LEAN ? RADIUS <= 2 : 1
};

/// A group takes a tile through the planes of a range of words, which hold four costs each. Each view is
/// warped into local memory, and each item holds its own window of the first view in registers. If lean, a
/// large window stays in local memory.
FOUR_WAVES
kernel_of(tile, tile) void sweep_costs(global const uchar* images, global const Camera* cameras, Sweep sweep,
                                       Band band, int words, int2 own_words, global uint* costs) {
  local float warped[keeps_window ? 2 : 3][side * side];
  local float* const first_view = warped[keeps_window ? 1 : 2];
  const int item = get_local_id(1) * tile + get_local_id(0),
            corner = get_local_id(1) * side + get_local_id(0);
  const int x = get_global_id(0), y = get_global_id(1);

  Vec3 rays[samples_each];
  UNROLL for (int i = 0; i < samples_each; ++i) {
    const int at = item + i * tile * tile;
    const int column = clamp((int)group_index(0) * tile + at % side - RADIUS, 0, band.width - 1);
    const int row = clamp(band.top + (int)group_index(1) * tile + at / side - RADIUS, 0, band.height - 1);
    rays[i] = ray_of(cameras, column, row);
    if (at < side * side) first_view[at] = images[row * band.width + column] - 128.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float own[window * window], own_sum = 0.0f, own_squares = 0.0f;
  UNROLL for (int i = 0; i < window * window; ++i) {
    own[i] = first_view[corner + i / window * side + i % window];
    own_sum += own[i];
    own_squares += own[i] * own[i];
    SETTLE(own_sum);
    SETTLE(own_squares);
  }
  const float own_scale = window_scale(own_sum, own_squares, window * window);
  int is_distorted = 0, turn = 0;
  for (int view = 1; view < sweep.views; ++view) is_distorted |= has_distortion(cameras + view);

  uint four = 0;
  for (int level = 4 * own_words.x; level < 4 * own_words.y; ++level) {
    float best[KEPT];
    UNROLL for (int i = 0; i < KEPT; ++i) best[i] = -1.0f;
    for (int view = 1; view < sweep.views && level < band.levels; ++view, turn ^= 1) {
      UNROLL for (int i = 0; i < samples_each; ++i) {
        if (item + i * tile * tile < side * side) {
          warped[turn][item + i * tile * tile] =
              sample_along_ray(cameras + view, is_distorted, images,
                               camera_direction(cameras + view, rays[i]), sweep.first + level * sweep.step);
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      float sum = 0.0f, squares = 0.0f, products = 0.0f;
      UNROLL for (int i = 0; i < window * window; ++i) {
        const float seen = warped[turn][corner + i / window * side + i % window];
        sum += seen;
        squares += seen * seen;
        products += seen * (keeps_window ? own[i] : first_view[corner + i / window * side + i % window]);
        if (i % window < window - 1) continue;
        SETTLE(sum);
        SETTLE(squares);
        SETTLE(products);
      }
      keep_if_better(best, KEPT,
                     window_correlation(sum, squares, products, own_sum * (1.0f / (window * window)),
                                        own_scale, window * window));
    }
    // Within the choice below, the cost of one view makes PoCL 6 abort.
    const int of_one = KEPT == 1 ? sweep_cost(best, 1) : 0;
    four += (uint)(level < band.levels ? (KEPT == 1 ? of_one : sweep_cost(best, KEPT)) : absent_cost)
            << 8 * (level % 4);
    if (level % 4 < 3) continue;
    if (x < band.width && y < band.rows) costs[(y * band.width + x) * words + level / 4] = four;
    four = 0;
  }
}
