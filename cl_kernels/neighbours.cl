// MAX_DISTANCE2: the rule's `max_distance2`, so that the compiler knows which neighbours count.
#include "cl_kernels/math/neighbours.h"

// A wide blur is not fully unrolled, since that would keep all of its taps in registers.
#if RADIUS <= (LEAN ? 8 : 16)
#define UNROLL_TAPS UNROLL
#define UNROLL_ROWS UNROLL
#else
#define UNROLL_TAPS _Pragma("unroll 4")
#define UNROLL_ROWS _Pragma("unroll 1")
#endif

// Computed, because a table among the arguments would be copied into each item's private memory.
MATH float blur_weight(BlurCurve curve, int distance) {
  return curve.middle * native_exp2(curve.per_distance2 * (distance * distance));
}

// Both passes in one launch. A row is treated as plain bytes, and a tile is 64 bytes by 32 rows. The
// intermediate result has 8 fractional bits.
FOUR_WAVES
kernel_of(64, 4) void blur(global const uchar* from, int width, int height, BlurCurve curve,
                           global uchar* to) {
  local ushort across[32 + 2 * RADIUS][64];
  const int lx = get_local_id(0), y0 = get_global_id(1) / 4 * 32, bytes = width * CHANNELS;
  const int byte = min((int)get_global_id(0), bytes - 1), x = byte / CHANNELS;
  const int is_inner = x >= RADIUS && x + RADIUS < width;
  for (int ty = get_local_id(1); ty < 32 + 2 * RADIUS; ty += 4) {
    global const uchar* at = from + mirror(y0 - RADIUS + ty, height) * bytes + byte;
    float sum = curve.middle * to_real(at[0]);
    if (is_inner) {
      UNROLL_TAPS for (int i = 1; i <= RADIUS; ++i) sum +=
          blur_weight(curve, i) * to_real(at[-i * CHANNELS] + at[i * CHANNELS]);
    } else {
      UNROLL_TAPS for (int i = 1; i <= RADIUS; ++i) {
        sum += blur_weight(curve, i) *
               to_real(at[(mirror(x - i, width) - x) * CHANNELS] + at[(mirror(x + i, width) - x) * CHANNELS]);
      }
    }
    across[ty][lx] = convert_ushort(256.0f * sum + 0.5f);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Rows that follow each other share their loads.
  UNROLL_ROWS for (int row = 0; row < 8; ++row) {
    const int ty = 8 * get_local_id(1) + row;
    float sum = curve.middle * to_real(across[ty + RADIUS][lx]);
    UNROLL_TAPS for (int i = 1; i <= RADIUS; ++i) sum +=
        blur_weight(curve, i) * (to_real(across[ty + RADIUS - i][lx]) + to_real(across[ty + RADIUS + i][lx]));
    if (y0 + ty < height && get_global_id(0) < bytes)
      to[(y0 + ty) * bytes + byte] = rounded_byte(sum / 256.0f);
  }
}

#if RADIUS <= 2
#define UNROLL_NEAR UNROLL
#elif defined(__AMDGCN__)  // Its compiler would unroll all rows, and run out of registers.
#define UNROLL_NEAR _Pragma("unroll 1")
#else
#define UNROLL_NEAR
#endif

#if RADIUS <= 24
kernel_of(32, 8) void weigh_neighbours(global const uchar* from, int width, int height, NeighbourRule rule,
                                       global uchar* to) {
  local int tile[16 + 2 * RADIUS][32 + 2 * RADIUS];
  const int lx = get_local_id(0), x0 = (uint)get_global_id(0) / 32 * 32, y0 = get_global_id(1) / 8 * 16;
  UNROLL_NEAR for (int first = 0; first < (16 + 2 * RADIUS) * (32 + 2 * RADIUS); first += 256) {
    const int i = first + get_local_id(1) * 32 + lx;
    const int tx = i % (32 + 2 * RADIUS), ty = i / (32 + 2 * RADIUS);
    const int x = border_index(rule, x0 - RADIUS + tx, width),
              y = border_index(rule, y0 - RADIUS + ty, height);
    const int pixel = gather_pixel(from, y * width + x, CHANNELS);
    if (ty < 16 + 2 * RADIUS) tile[ty][tx] = pixel;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // An item's two pixels lie one above the other, and share most of their neighbours.
  int results[2];
  UNROLL for (int row = 0; row < 2; ++row) {
    const int ty = 2 * get_local_id(1) + row;
    float own[CHANNELS], other[CHANNELS];
    UNROLL for (int c = 0; c < CHANNELS; ++c) own[c] = to_real(tile[ty + RADIUS][lx + RADIUS] >> 8 * c & 255);
    NeighbourSums sums = {{0.0f, 0.0f, 0.0f}, 0.0f};
    UNROLL_NEAR for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
      UNROLL for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
        const int distance2 = dx * dx + dy * dy;
        if (distance2 == 0 || distance2 > MAX_DISTANCE2) continue;
        UNROLL for (int c = 0; c < CHANNELS; ++c) other[c] =
            to_real(tile[ty + RADIUS + dy][lx + RADIUS + dx] >> 8 * c & 255);
        sums = with_neighbour(sums, own, other, CHANNELS, distance2, rule);
      }
    }
    results[row] = smoothed_pixel(sums, own, CHANNELS, rule);
  }
  UNROLL for (int row = 0; row < 2; ++row) {
    const int y = y0 + 2 * get_local_id(1) + row;
    if (y < height && x0 + lx < width) store_pixel(to, y * width + x0 + lx, CHANNELS, results[row]);
  }
}
#endif
