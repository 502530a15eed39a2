#include "cl_kernels/math/scale_space.h"

/// An item writes four pixels.
kernel void enlarge(global const uchar* image, ScaleSpaceLayout layout, Octave octave, global float* space,
                    int level) {
  const int x = 4 * get_global_id(0), y = get_global_id(1);
  if (x >= octave.width || y >= octave.height) return;
  global const uchar* row = image + (y >> layout.doubling) * layout.width;
  global const uchar* other = image + (layout.doubling ? farther_source(y, layout.height) : y) * layout.width;
  float four[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const int column = clamp(layout.doubling ? x / 2 - 1 + i : x + i, 0, layout.width - 1);
    four[i] = quarter_way(row[column], other[column]);
  }
  const float4 values = layout.doubling
                            ? (float4)(quarter_way(four[1], four[0]), quarter_way(four[1], four[2]),
                                       quarter_way(four[2], four[1]), quarter_way(four[2], four[3]))
                            : (float4)(four[0], four[1], four[2], four[3]);
  *(global float4*)(space + level_offset(octave, level) + y * octave.pitch + x) = values * (1.0f / 255);
}

kernel void halve_octave(global float* space, Octave from, Octave to) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= to.width || y >= to.height) return;
  float columns[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    global const float* column =
        space + level_offset(from, octave_layers) + reflected(2 * x - 1 + i, from.width);
    float four[4];
    UNROLL for (int j = 0; j < 4; ++j) four[j] = column[reflected(2 * y - 1 + j, from.height) * from.pitch];
    columns[i] = halved(four[0], four[1], four[2], four[3], from.height);
  }
  space[to.offset + y * to.pitch + x] = halved(columns[0], columns[1], columns[2], columns[3], from.width);
}

enum { group = 256, halo = 12, tile_width = group - 2 * halo, tile_height = 16 };

/// Each item blurs down one column in its registers, and then across four pixels at a time.
kernel_of(256, 1) void blur_level(global float* space, ScaleSpaceLayout layout, int first_octave, int from,
                                  int to, Blur blur) {
  local float4 columns[tile_height * group / 4];
  const int item = get_local_id(0);
  const OctaveTile tile = octave_tile(layout, first_octave, group_index(0), tile_width, tile_height);
  const Octave octave = tile.octave;
  const int left = tile.left, top = tile.top;
  // Mesa cannot index an argument in a loop.
  const float* given = blur.weights;
  const float weights[] = {given[0], given[1], given[2], given[3], given[4],  given[5],
                           given[6], given[7], given[8], given[9], given[10], given[11]};

  global const float* column =
      space + level_offset(octave, from) + reflected(left - halo + item, octave.width);
  float sums[tile_height];
  UNROLL for (int y = 0; y < tile_height; ++y) sums[y] = 0.0f;
  UNROLL for (int j = -RADIUS; j < tile_height + RADIUS; ++j) {
    const float value = column[reflected(top + j, octave.height) * octave.pitch];
    UNROLL for (int y = 0; y < tile_height; ++y) {
      if (abs(j - y) <= RADIUS) sums[y] += weights[abs(j - y)] * value;
    }
  }
  UNROLL for (int y = 0; y < tile_height; ++y)((local float*)columns)[y * group + item] = sums[y];
  barrier(CLK_LOCAL_MEM_FENCE);

  const int x = item % 64;
  if (4 * x >= tile_width || left + 4 * x >= octave.width) return;
  for (int y = item / 64; y < tile_height && top + y < octave.height; y += group / 64) {
    float row[4 + 2 * halo];
    UNROLL for (int i = 0; i <= halo / 2; ++i) {
      const float4 four = columns[y * (group / 4) + x + i];
      row[4 * i] = four.x;
      row[4 * i + 1] = four.y;
      row[4 * i + 2] = four.z;
      row[4 * i + 3] = four.w;
    }
    float4 sum = 0.0f;
    UNROLL for (int i = halo - RADIUS; i <= halo + RADIUS; ++i) sum +=
        weights[abs(i - halo)] * (float4)(row[i], row[i + 1], row[i + 2], row[i + 3]);
    ((global float4*)(space + level_offset(octave, to) + (top + y) * octave.pitch + left))[x] = sum;
  }
}
