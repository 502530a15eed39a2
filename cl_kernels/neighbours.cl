#include "cl_kernels/math/neighbours.h"

// A wide blur that is unrolled in full holds all of its taps in registers.
#if RADIUS <= 16
#define UNROLL_TAPS UNROLL
#else
#define UNROLL_TAPS _Pragma("unroll 4")
#endif

// Computed, because a table among the arguments would be copied into each item's private memory.
MATH float blur_weight(BlurCurve curve, int distance) {
  return curve.middle * native_exp2(curve.per_distance2 * (distance * distance));
}

// Both passes in one launch. Rows are taken as bytes, and a tile is 64 of them by 32 rows. What lies
// between the passes has 8 bits of fraction.
kernel_of(64, 4) void blur(global const uchar* from, int width, int height, BlurCurve curve,
                           global uchar* to) {
  local ushort across[32 + 2 * RADIUS][64];
  const int lx = get_local_id(0), y0 = get_global_id(1) / 4 * 32, bytes = width * CHANNELS;
  const int byte = min((int)get_global_id(0), bytes - 1), x = byte / CHANNELS;
  const int is_inner = x >= RADIUS && x + RADIUS < width;
  for (int ty = get_local_id(1); ty < 32 + 2 * RADIUS; ty += 4) {
    global const uchar* at = from + mirror(y0 - RADIUS + ty, height) * bytes + byte;
    float sum = curve.middle * at[0];
    if (is_inner) {
      UNROLL_TAPS for (int i = 1; i <= RADIUS; ++i) sum +=
          blur_weight(curve, i) * (at[-i * CHANNELS] + at[i * CHANNELS]);
    } else {
      UNROLL_TAPS for (int i = 1; i <= RADIUS; ++i) {
        sum += blur_weight(curve, i) *
               (at[(mirror(x - i, width) - x) * CHANNELS] + at[(mirror(x + i, width) - x) * CHANNELS]);
      }
    }
    across[ty][lx] = convert_ushort(256.0f * sum + 0.5f);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int ty = get_local_id(1); ty < 32 && y0 + ty < height && get_global_id(0) < bytes; ty += 4) {
    float sum = curve.middle * across[ty + RADIUS][lx];
    UNROLL_TAPS for (int i = 1; i <= RADIUS; ++i) sum +=
        blur_weight(curve, i) * (across[ty + RADIUS - i][lx] + across[ty + RADIUS + i][lx]);
    to[(y0 + ty) * bytes + byte] = rounded_byte(sum / 256.0f);
  }
}

#if RADIUS <= 24
kernel_of(32, 8) void weigh_neighbours(global const uchar* from, int width, int height, NeighbourRule rule,
                                       global uchar* to) {
  local int tile[16 + 2 * RADIUS][32 + 2 * RADIUS];
  const int lx = get_local_id(0), x0 = get_group_id(0) * 32, y0 = get_global_id(1) / 8 * 16;
  for (int i = get_local_id(1) * 32 + lx; i < (16 + 2 * RADIUS) * (32 + 2 * RADIUS); i += 256) {
    const int tx = i % (32 + 2 * RADIUS), ty = i / (32 + 2 * RADIUS);
    const int x = neighbour_place(rule, x0 - RADIUS + tx, width),
              y = neighbour_place(rule, y0 - RADIUS + ty, height);
    tile[ty][tx] = gather_pixel(from, y * width + x, CHANNELS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int ty = get_local_id(1); ty < 16 && y0 + ty < height && x0 + lx < width; ty += 8) {
    float own[CHANNELS], other[CHANNELS];
    UNROLL for (int c = 0; c < CHANNELS; ++c) own[c] = channel_of(tile[ty + RADIUS][lx + RADIUS], c);
    NeighbourSums sums = {{0.0f, 0.0f, 0.0f}, 0.0f};
    for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
      UNROLL for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
        const int distance2 = dx * dx + dy * dy;
        if (distance2 == 0 || distance2 > rule.most_distance2) continue;
        UNROLL for (int c = 0; c < CHANNELS; ++c) other[c] =
            channel_of(tile[ty + RADIUS + dy][lx + RADIUS + dx], c);
        sums = with_neighbour(sums, own, other, CHANNELS, distance2, rule);
      }
    }
    store_pixel(to, (y0 + ty) * width + x0 + lx, CHANNELS, drawn_to_neighbours(sums, own, CHANNELS, rule));
  }
}
#endif
