#include "cl_kernels/math/pyramid.h"

#define TILE_X 32
#define TILE_Y 16
#define SOURCE_X (2 * TILE_X + 3)
#define SOURCE_Y (2 * TILE_Y + 3)

// Blurs and halves one level into the next. The first call also copies its source into the pyramid.
kernel_of(32, 8) void halve(global const uchar* source, PyramidLevel from, global uchar* pyramid,
                            PyramidLevel to, int keeps_source) {
  local uchar pixels[SOURCE_Y][SOURCE_X + 1];
  local ushort across[SOURCE_Y][TILE_X];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) * TILE_Y;

  UNROLL for (int i = ly * 32 + lx, pass = 0; pass < (SOURCE_X * SOURCE_Y + 255) / 256; i += 256, ++pass) {
    const int tx = i % SOURCE_X, ty = i / SOURCE_X;
    const int x = mirror(2 * x0 - 2 + tx, from.width), y = mirror(2 * y0 - 2 + ty, from.height);
    if (ty < SOURCE_Y) pixels[ty][tx] = source[from.offset + y * from.width + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int ty = ly; ty < SOURCE_Y; ty += 8) {
    local const uchar* p = &pixels[ty][2 * lx];
    across[ty][lx] = binomial5(p[0], p[1], p[2], p[3], p[4]);
  }
  for (int ty = ly; keeps_source && ty < 2 * TILE_Y; ty += 8) {
    UNROLL for (int tx = lx; tx < lx + 2 * TILE_X; tx += 32) {
      const int x = 2 * x0 + tx, y = 2 * y0 + ty;
      if (x < from.width && y < from.height) pyramid[y * from.width + x] = pixels[ty + 2][tx + 2];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int ty = ly; ty < TILE_Y; ty += 8) {
    const int sum = binomial5(across[2 * ty][lx], across[2 * ty + 1][lx], across[2 * ty + 2][lx],
                              across[2 * ty + 3][lx], across[2 * ty + 4][lx]);
    const int x = x0 + lx, y = y0 + ty;
    if (x < to.width && y < to.height) pyramid[to.offset + y * to.width + x] = (sum + 128) >> 8;
  }
}
