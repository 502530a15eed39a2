#include "cl_kernels/math/difference.h"
#include "cl_kernels/math/memory.h"
#include "cl_kernels/math/pyramid.h"

#define TILE_X 32
#define TILE_Y 8

// Warp, difference and 3x3 mean in one pass over a tile.
kernel_of(TILE_X, TILE_Y) void difference(global const uchar* previous, global const uchar* current,
                                          PyramidLevel level, int level_index,
                                          global const CameraMotion* camera, float max_slack,
                                          global uchar* evidence) {
  local float now[TILE_Y + 4][TILE_X + 4], before[TILE_Y + 4][TILE_X + 4], slack[TILE_Y + 4][TILE_X + 4];
  local float change[TILE_Y + 2][TILE_X + 2];
  const int item = get_local_id(1) * TILE_X + get_local_id(0);
  const int x0 = get_group_id(0) * TILE_X, y0 = get_group_id(1) * TILE_Y;
  const Homography m = previous_from_current(*camera, level_index);

  for (int i = item; i < (TILE_X + 4) * (TILE_Y + 4); i += TILE_X * TILE_Y) {
    const int tx = i % (TILE_X + 4), ty = i / (TILE_X + 4);
    const int x = clamp(x0 - 2 + tx, 0, level.width - 1), y = clamp(y0 - 2 + ty, 0, level.height - 1);
    const SamplePoint at = warp_point(m, x, y);
    const int seen = camera->status != camera_unknown && was_seen(at, level.width, level.height);
    now[ty][tx] = current[level.offset + y * level.width + x];
    before[ty][tx] =
        seen ? fmin(camera->gain * sample(previous + level.offset, level.width, level.height, at.x, at.y),
                    255.0f)
             : UNSEEN;
    slack[ty][tx] = alignment_slack(at, x, y, max_slack);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = item; i < (TILE_X + 2) * (TILE_Y + 2); i += TILE_X * TILE_Y) {
    const int x = i % (TILE_X + 2) + 1, y = i / (TILE_X + 2) + 1;
    const float a[5] = {now[y][x], now[y][x - 1], now[y][x + 1], now[y - 1][x], now[y + 1][x]};
    const float b[5] = {before[y][x], before[y][x - 1], before[y][x + 1], before[y - 1][x], before[y + 1][x]};
    change[y - 1][x - 1] = unexplained_change(a, b, slack[y][x]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0.0f;
  UNROLL for (int k = 0; k < 9; ++k) sum += change[get_local_id(1) + k / 3][get_local_id(0) + k % 3];
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < level.width && y < level.height) evidence[y * level.width + x] = evidence_of(sum);
}
