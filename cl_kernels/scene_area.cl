#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/scene_area.h"

// A group does a row, and has an item for each tile.
kernel_of(GROUP, 1) void find_scene_area(global const uchar* mask, int2 size, int min_tiles,
                                         global uchar* area, global int* area_tiles) {
  local int tiles;
  const int item = get_local_id(0), row = group_index(0) * size.x;
  if (item == 0) tiles = 0;
  SYNC();
  if (is_tile_allowed(mask, size.x, size.y, item)) atomic_inc(&tiles);
  SYNC();
  const int is_zone = tiles < min_tiles;
  for (int at = row + item; at < row + size.x; at += GROUP) area[at] = is_zone ? 255 : mask[at];
  if (get_global_id(0) == 0) *area_tiles = is_zone ? camera_tiles : tiles;
}
