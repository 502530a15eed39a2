// The aggregation paths of semi-global matching (Hirschmueller, 2008), and sub-pixel refinement.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/volume.h"

MATH_BEGIN

// A family of lines is the rows (0), the columns (1), or the diagonals in one direction (2 and 3). Each line
// is followed forwards and backwards. Diagonals wrap around the sides, so all are as long as the band is
// high.

MATH int line_count(Band band, int family) { return family == 0 ? band.rows : band.width; }
MATH int line_length(Band band, int family) { return family == 0 ? band.width : band.rows; }
MATH int family_slant(int family) { return family == 2 ? 1 : family == 3 ? -1 : 0; }

typedef struct {
  int x, y;
  int dx, dy;
  int is_start;  ///< A path starts at this pixel: it has no predecessor.
} PathCursor;

MATH PathCursor path_start(Band band, int family, int line, int is_back) {
  const int way = is_back ? -1 : 1, along = is_back ? line_length(band, family) - 1 : 0;
  const int x = (line + family_slant(family) * (along % band.width) + band.width) % band.width;
  const PathCursor across = {along, line, way, 0, 1}, down = {x, along, way * family_slant(family), way, 1};
  return family == 0 ? across : down;
}

/// The next pixel of the line. Past the line's end, the position still lies within the band.
MATH PathCursor next_on_path(PathCursor cursor, Band band) {
  const int x = cursor.x + cursor.dx;
  cursor.x = x < 0 ? band.width - 1 : x == band.width ? 0 : x;
  cursor.y = clamp(cursor.y + cursor.dy, 0, band.rows - 1);
  cursor.is_start = cursor.x != x;
  return cursor;
}

/// The penalty P2. It is lower at an edge of the image, where depth is more likely to jump.
MATH int jump_penalty(Smoothness smoothness, int grey_difference) {
  return max(smoothness.step, 16 * smoothness.jump / (16 + grey_difference));
}

/// On a smooth surface, every path adds the step penalty to the totals of both neighbouring levels. That
/// would bias sub-pixel levels towards integers, so it is subtracted again, but not so far that the three
/// totals level out.
MATH Pick pick_of(int level, int total, int below, int above, int rival, int cost, Smoothness smoothness) {
  const int steeper = max(below, above), added = smoothness.paths * smoothness.step;
  const int spare = steeper - total - max(steeper - min(below, above), 2 * added / 3);
  const int relief = steeper == no_rival ? 0 : clamp(spare, 0, added);
  const Pick pick = {(short)level, (short)total, (short)(below - relief), (short)(above - relief),
                     (short)rival, (short)cost};
  return pick;
}

/// An equiangular sub-pixel fit: where two lines of opposite slope through the three totals meet.
MATH float subpixel_level(Pick pick) {
  const int steeper = max(pick.below, pick.above);
  return to_real(pick.level) + (steeper == no_rival ? 0.0f
                                                    : 0.5f * to_real(pick.below - pick.above) /
                                                          to_real(max(steeper - pick.total, 1)));
}

/// Uniqueness, from 0 to 255: by how much the best level beats the best one that is not next to it.
MATH int uniqueness_of(Pick pick) { return 255 * (pick.rival - pick.total) / max((int)pick.rival, 1); }

MATH_END
