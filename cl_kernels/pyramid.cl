#include "cl_kernels/math/pyramid.h"

#define TILE_X 32
#define TILE_Y 16
#define SOURCE_X (2 * TILE_X + 3)
#define SOURCE_Y (2 * TILE_Y + 3)

// Copies an image into the pyramid, and blurs and halves it into the next level.
kernel_of(32, 8) void halve(global const uchar* source, PyramidLevel from, global uchar* pyramid,
                            PyramidLevel to) {
  local uchar pixels[SOURCE_Y][SOURCE_X + 1];
  local ushort across[SOURCE_Y][TILE_X];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) * TILE_Y;

  UNROLL for (int i = ly * 32 + lx, pass = 0; pass < (SOURCE_X * SOURCE_Y + 255) / 256; i += 256, ++pass) {
    const int tx = i % SOURCE_X, ty = i / SOURCE_X;
    const int x = mirror(2 * x0 - 2 + tx, from.width), y = mirror(2 * y0 - 2 + ty, from.height);
    if (ty < SOURCE_Y) pixels[ty][tx] = source[y * from.width + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int ty = ly; ty < SOURCE_Y; ty += 8) {
    local const uchar* p = &pixels[ty][2 * lx];
    across[ty][lx] = binomial5(p[0], p[1], p[2], p[3], p[4]);
  }
  for (int ty = ly; ty < 2 * TILE_Y; ty += 8) {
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

#define TOP_X 16
#define TOP_Y 4
#define MOST_X (8 * TOP_X + 21)
#define MOST_Y (8 * TOP_Y + 21)

/// Along one axis, the pixels that a group needs of a level.
typedef struct {
  int first, count;
} Stretch;

MATH Stretch needed_stretch(int top_first, int top_count, int levels_above, int length) {
  const int rim = (2 << levels_above) - 2, first = max((top_first << levels_above) - rim, 0);
  const Stretch stretch = {first,
                           min(((top_first + top_count - 1) << levels_above) + rim + 1, length) - first};
  return stretch;
}

// The levels above the first are small, so one launch makes up to three. A group makes a tile of the last,
// and in local memory all that it comes from.
kernel_of(32, 8) void halve_further(global uchar* pyramid, PyramidLevel from, int levels) {
  local uchar pixels[MOST_Y][MOST_X];
  local ushort across[MOST_Y][MOST_X / 2];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = group_index(0) * TOP_X, y0 = group_index(1) * TOP_Y;
  Stretch columns = needed_stretch(x0, TOP_X, levels, from.width),
          rows = needed_stretch(y0, TOP_Y, levels, from.height);
  for (int y = ly; y < rows.count; y += 8) {
    global const uchar* row = pyramid + from.offset + (rows.first + y) * from.width + columns.first;
    UNROLL for (int i = 0; i < (MOST_X + 31) / 32; ++i) {
      if (lx + 32 * i < columns.count) pixels[y][lx + 32 * i] = row[lx + 32 * i];
    }
  }

  for (int above = levels - 1; above >= 0; --above) {
    PyramidLevel to = pyramid_level(from.width, from.height, 1);
    to.offset += from.offset;
    const Stretch to_columns = needed_stretch(x0, TOP_X, above, to.width),
                  to_rows = needed_stretch(y0, TOP_Y, above, to.height);
    int at[5];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int x = lx; x < to_columns.count; x += 32) {
      UNROLL for (int i = 0; i < 5; ++i) at[i] =
          mirror(2 * (to_columns.first + x) - 2 + i, from.width) - columns.first;
      for (int y = ly; y < rows.count; y += 8) {
        across[y][x] = binomial5(pixels[y][at[0]], pixels[y][at[1]], pixels[y][at[2]], pixels[y][at[3]],
                                 pixels[y][at[4]]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = ly; y < to_rows.count; y += 8) {
      const int row = to_rows.first + y;
      UNROLL for (int i = 0; i < 5; ++i) at[i] = mirror(2 * row - 2 + i, from.height) - rows.first;
      for (int x = lx; x < to_columns.count; x += 32) {
        const int column = to_columns.first + x;
        const uchar pixel = (binomial5(across[at[0]][x], across[at[1]][x], across[at[2]][x], across[at[3]][x],
                                       across[at[4]][x]) +
                             128) >>
                            8;
        pixels[y][x] = pixel;
        if (column >= x0 << above && column < (x0 + TOP_X) << above && row >= y0 << above &&
            row < (y0 + TOP_Y) << above)
          pyramid[to.offset + row * to.width + column] = pixel;
      }
    }
    from = to;
    columns = to_columns;
    rows = to_rows;
  }
}
