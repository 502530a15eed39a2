// Where the levels of a Gaussian scale space lie, and how one octave follows from another.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/features.h"

#define BASE_SIGMA 1.6f

MATH_BEGIN

MATH int level_floats(Octave octave) { return octave.pitch * octave.height; }

MATH Octave octave_of(ScaleSpaceLayout layout, int index) {
  Octave octave;
  octave.index = index;
  octave.width = layout.width << layout.doubling;
  octave.height = layout.height << layout.doubling;
  octave.offset = 0;
  octave.step = layout.doubling ? 0.5f : 1.0f;
  for (int i = 0;; ++i) {
    octave.pitch = (octave.width + 15) & ~15;
    if (i == index) break;
    octave.offset += octave_levels * level_floats(octave);
    octave.width = (octave.width + 1) / 2;
    octave.height = (octave.height + 1) / 2;
    octave.step *= 2.0f;
  }
  octave.origin_x = 0.5f * (to_real(layout.width - 1) - to_real(octave.width - 1) * octave.step);
  octave.origin_y = 0.5f * (to_real(layout.height - 1) - to_real(octave.height - 1) * octave.step);
  return octave;
}

MATH int octave_count(ScaleSpaceLayout layout) {
  int count = 0;
  for (int side = min(layout.width, layout.height) << layout.doubling; side >= min_octave_side;
       side = (side + 1) / 2)
    ++count;
  return count;
}

MATH int tile_count(Octave octave, int tile_width, int tile_height) {
  return ((octave.width + tile_width - 1) / tile_width) * ((octave.height + tile_height - 1) / tile_height);
}

/// A tile's octave, and its first pixel there.
typedef struct {
  Octave octave;
  int left, top;
} OctaveTile;

/// Tiles are counted through the octaves, from that with the index `first` on.
MATH OctaveTile octave_tile(ScaleSpaceLayout layout, int first, int tile, int tile_width, int tile_height) {
  Octave octave = octave_of(layout, first);
  while (tile >= tile_count(octave, tile_width, tile_height)) {
    tile -= tile_count(octave, tile_width, tile_height);
    octave = octave_of(layout, octave.index + 1);
  }
  const int across = (octave.width + tile_width - 1) / tile_width;
  const OctaveTile found = {octave, tile % across * tile_width, tile / across * tile_height};
  return found;
}

MATH int level_offset(Octave octave, int level) { return octave.offset + level * level_floats(octave); }

/// Mirrored once about the outermost pixel.
MATH int reflected(int i, int count) { return max(i < count ? absolute(i) : 2 * count - 2 - i, 0); }

/// Pixel `i` of a line of twice the size is 3/4 of source pixel `i / 2` and 1/4 of the one that this returns.
MATH int farther_source(int i, int count) { return clamp(i / 2 + 2 * (i % 2) - 1, 0, count - 1); }

MATH real quarter_way(real nearer, real farther) { return 0.75f * nearer + 0.25f * farther; }

/// Pixel i of a line of half the size, from pixels 2i - 1 to 2i + 2. A line of even length has no pixel at
/// its centre, so it is sampled between pixels, by a cubic that adds no blur.
MATH real halved(real a, real b, real c, real d, int count) {
  return count % 2 == 1 ? b : 0.5625f * (b + c) - 0.0625f * (a + d);
}

MATH_END
