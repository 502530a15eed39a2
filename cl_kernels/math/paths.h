// The lines of semi-global matching (Hirschmueller, 2008), and what is read from a pick.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/volume.h"

MATH_BEGIN

// A family is the rows, the columns, or the diagonals one way. Each of its lines is followed there and back.
// Diagonals wrap around the sides, so that all are as long as the band is high.

MATH int line_count(Band band, int family) { return family == 0 ? band.rows : band.width; }
MATH int line_length(Band band, int family) { return family == 0 ? band.width : band.rows; }
MATH int family_slant(int family) { return family == 2 ? 1 : family == 3 ? -1 : 0; }

typedef struct {
  int x, y;
  int dx, dy;
  int is_fresh;  ///< No path leads to this pixel.
} Walker;

MATH Walker walker_at_start(Band band, int family, int line, int is_back) {
  const int way = is_back ? -1 : 1, along = is_back ? line_length(band, family) - 1 : 0;
  const int x = (line + family_slant(family) * (along % band.width) + band.width) % band.width;
  const Walker across = {along, line, way, 0, 1}, down = {x, along, way * family_slant(family), way, 1};
  return family == 0 ? across : down;
}

/// Past its line's end, it stays within the band.
MATH Walker walked(Walker walker, Band band) {
  const int x = walker.x + walker.dx;
  walker.x = x < 0 ? band.width - 1 : x == band.width ? 0 : x;
  walker.y = clamp(walker.y + walker.dy, 0, band.rows - 1);
  walker.is_fresh = walker.x != x;
  return walker;
}

/// Depth mostly jumps where the image has an edge, so there it costs less.
MATH int jump_penalty(Smoothness smoothness, int grey_difference) {
  return max(smoothness.step, 16 * smoothness.jump / (16 + grey_difference));
}

/// On a smooth surface, every path adds a step's penalty to both neighbours' totals. That would pull
/// sub-pixel levels towards whole ones, so it is taken off again, short of leaving the three flat.
MATH Pick pick_of(int level, int total, int below, int above, int rival, int cost, Smoothness smoothness) {
  const int steeper = max(below, above), added = smoothness.paths * smoothness.step;
  const int spare = steeper - total - max(steeper - min(below, above), 2 * added / 3);
  const int relief = steeper == no_rival ? 0 : clamp(spare, 0, added);
  const Pick pick = {(short)level, (short)total, (short)(below - relief), (short)(above - relief),
                     (short)rival, (short)cost};
  return pick;
}

/// Where two lines of equal and opposite slope through the three totals meet.
MATH float fine_level(Pick pick) {
  const int steeper = max(pick.below, pick.above);
  return to_real(pick.level) + (steeper == no_rival ? 0.0f
                                                    : 0.5f * to_real(pick.below - pick.above) /
                                                          to_real(max(steeper - pick.total, 1)));
}

/// From 0 to 255: by how much the best level beats the best of those that are not next to it.
MATH int lead_of(Pick pick) { return 255 * (pick.rival - pick.total) / max((int)pick.rival, 1); }

MATH_END
