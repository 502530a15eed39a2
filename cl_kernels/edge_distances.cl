#include "cl_kernels/math/cones.h"

#define TILE 32
#define WIDE (TILE + 2 * edge_reach)
#define FAR (edge_reach * edge_reach)

// Edges and their squared distance transform, exact up to its reach: along rows, then down columns.
kernel_of(32, 8) void edge_distances(global const uchar* silhouettes, global const uchar* greys,
                                     global uchar* distances) {
  local uchar edges[WIDE][WIDE], across[WIDE][TILE];
  const int view_offset = group_index(1) / (aimed_side / TILE) * aimed_side * aimed_side;
  const int x0 = group_index(0) * TILE, y0 = group_index(1) % (aimed_side / TILE) * TILE;
  const int lx = get_local_id(0), ly = get_local_id(1);
  global const uchar* s = silhouettes + view_offset;
  global const uchar* g = greys + view_offset;

  for (int i = ly * 32 + lx; i < WIDE * WIDE; i += 256) {
    const int x = x0 - edge_reach + i % WIDE, y = y0 - edge_reach + i / WIDE, at = y * aimed_side + x;
    const int inner = min(x, y) >= 1 && max(x, y) < aimed_side - 1;
    const int edge = inner && is_edge(s[at], s[at + 1], s[at + aimed_side], g[at + 1] - g[at - 1],
                                      g[at + aimed_side] - g[at - aimed_side]);
    edges[i / WIDE][i % WIDE] = edge ? 0 : FAR;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int y = ly; y < WIDE; y += 8) {
    int nearest = FAR;
    UNROLL for (int d = 1 - edge_reach; d < edge_reach; ++d) nearest =
        min(nearest, edges[y][lx + edge_reach + d] + d * d);
    across[y][lx] = nearest;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int y = ly; y < TILE; y += 8) {
    int nearest = FAR;
    UNROLL for (int d = 1 - edge_reach; d < edge_reach; ++d) nearest =
        min(nearest, across[y + edge_reach + d][lx] + d * d);
    const int at = (y0 + y) * aimed_side + x0 + lx;
    distances[view_offset + at] = s[at] == unseen_pixel ? 0 : nearest;
  }
}
