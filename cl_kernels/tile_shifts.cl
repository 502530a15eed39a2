#define GROUP 64
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/image_map.h"

enum { side = shift_tile + 2 };

/// A group for each tile. Tiles begin at pixel (1, 1), so that all their pixels have neighbours.
kernel_of(GROUP, 1) void measure_shifts(global const uchar* first, int2 first_size,
                                        global const uchar* second, int2 second_size,
                                        global const Homography* map, int columns, global TileShift* shifts) {
  local float a[side * side], b[side * side];
  local float scratch[SUM_SCRATCH(4)];  // More at once would limit how many groups share a compute unit.
  const int item = get_local_id(0);
  for (int i = item; i < side * side; i += GROUP) {
    const int x = group_index(0) * shift_tile + i % side, y = group_index(1) * shift_tile + i / side;
    a[i] = first[y * first_size.x + x];
    b[i] = mapped_pixel(second, second_size.x, second_size.y, *map, x, y);
  }
  SYNC();

  const int own = (1 + item / shift_tile) * side + 1 + item % shift_tile, step = GROUP / shift_tile * side;
  float levels[brightness_sums] = {0.0f}, gradients[gradient_sums] = {0.0f};
  for (int i = own; i < side * (side - 1); i += step) add_brightness(levels, a[i], b[i]);
  group_sums(levels, 4, scratch, 4);
  group_sums(levels + 4, brightness_sums - 4, scratch, 4);
  const TileBrightness brightness = tile_brightness(levels);
  for (int i = own; i < side * (side - 1); i += step) {
    const float around_a[5] = {a[i], a[i - 1], a[i + 1], a[i - side], a[i + side]};
    const float around_b[5] = {b[i], b[i - 1], b[i + 1], b[i - side], b[i + side]};
    add_gradients(gradients, brightness, around_a, around_b);
  }
  group_sums(gradients, 4, scratch, 4);
  group_sums(gradients + 4, gradient_sums - 4, scratch, 4);
  if (item == 0) shifts[group_index(1) * columns + group_index(0)] = shift_of(brightness, gradients);
}
