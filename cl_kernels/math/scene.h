// Relates a frame to the background model: how far the camera has shaken, how the exposure has changed, and
// whether the frame shows that scene at all.
#pragma once

#include "cl_kernels/math/foreground.h"
#include "cl_kernels/records/background.h"

MATH_BEGIN

// The shift is found between thumbnails of the frame and of the model's mean, and then to a cell. Both steps
// compare gradients of green.

enum { coarse_reach = 8, coarse_side = 2 * coarse_reach + 1, coarse_shifts = coarse_side * coarse_side };
enum { scene_side = 32, scene_points = scene_side * scene_side, scene_tiles = 16 };

typedef struct {
  int x, y;
} CellShift;

MATH int thumbnail_width(BackgroundLayout layout) { return layout.width / layout.step; }
MATH int thumbnail_height(BackgroundLayout layout) { return layout.height / layout.step; }
MATH int fine_side(BackgroundLayout layout) { return layout.step / 2 * 2 + 3; }

MATH GLOBAL const int* model_cell(GLOBAL const int* model, BackgroundLayout layout, int plane,
                                  CellShift shift, int x, int y) {
  return model + (plane * layout.rows + layout.margin + shift.y + y) * layout.pitch + layout.margin +
         shift.x + x;
}

/// The mean green of a thumbnail's pixel: the frame's, and 256 times the model's.
MATH int thumbnail_pair(GLOBAL const uchar* colour, GLOBAL const int* model, BackgroundLayout layout,
                        CellShift last, int column, int row) {
  int own = 0, other = 0;
  for (int y = row * layout.step; y < (row + 1) * layout.step; ++y) {
    GLOBAL const int* means = model_cell(model, layout, mean_plane, last, 0, y);
    for (int x = column * layout.step; x < (column + 1) * layout.step; ++x) {
      own += colour[3 * (y * layout.width + x) + 1];
      other += means[x] >> 8 & 255;
    }
  }
  return own / (layout.step * layout.step) | other / (layout.step * layout.step) << 8;
}

MATH int gradients_apart(int across, int down) { return min(absolute(across) + absolute(down), 24); }

/// `own` and `other` point into the two thumbnails.
MATH int coarse_cost(GLOBAL const uchar* own, GLOBAL const uchar* other, int width) {
  return gradients_apart((own[1] - own[-1]) - (other[1] - other[-1]),
                         (own[width] - own[-width]) - (other[width] - other[-width]));
}

MATH CellShift shift_in_square(int index, int side) {
  const CellShift shift = {index % side - side / 2, index / side - side / 2};
  return shift;
}

/// The lowest key wins. Staying costs 3% less, and wins a tie.
MATH int shift_key(int cost, int index, int stays) {
  return min(stays ? cost - cost / 32 : cost + 1, 1 << 20) << 10 | index;
}

MATH CellShift fine_shift(int coarse_key, int index, CellShift last, BackgroundLayout layout) {
  const CellShift coarse = shift_in_square(coarse_key & 1023, coarse_side),
                  fine = shift_in_square(index, fine_side(layout));
  const CellShift shift = {clamp(last.x + coarse.x * layout.step + fine.x, -layout.margin, layout.margin),
                           clamp(last.y + coarse.y * layout.step + fine.y, -layout.margin, layout.margin)};
  return shift;
}

MATH CellShift scene_point(int point, BackgroundLayout layout) {
  const CellShift at = {(2 * (point % scene_side) + 1) * layout.width / (2 * scene_side),
                        (2 * (point / scene_side) + 1) * layout.height / (2 * scene_side)};
  return at;
}

MATH int tile_of_point(int point) { return point / (8 * scene_side) * 4 + point % scene_side / 8; }

MATH int fine_cost(GLOBAL const uchar* colour, GLOBAL const int* model, BackgroundLayout layout,
                   CellShift shift, CellShift at) {
  if (at.x < 2 || at.y < 2 || at.x + 2 >= layout.width || at.y + 2 >= layout.height) return 0;
  GLOBAL const uchar* own = colour + 3 * (at.y * layout.width + at.x) + 1;
  GLOBAL const int* other = model_cell(model, layout, mean_plane, shift, at.x, at.y);
  const int own_down = 6 * layout.width, other_down = 2 * layout.pitch;
  return gradients_apart(
      (own[6] - own[-6]) - ((other[2] >> 8 & 255) - (other[-2] >> 8 & 255)),
      (own[own_down] - own[-own_down]) - ((other[other_down] >> 8 & 255) - (other[-other_down] >> 8 & 255)));
}

/// From each tile's cost when the frame stays and when it is shifted. An object that is in the model also
/// asks for a shift, but only in a few tiles.
MATH int is_camera_shift(const int* staying, const int* shifted) {
  int better = 0;
  UNROLL for (int i = 0; i < scene_tiles; ++i) better += 16 * shifted[i] + 256 < 15 * staying[i];
  return better >= 5;
}

// A fade scales the distance from black or from white. So there are two sets of gains: the medians of the
// points' ratios from either end.

MATH int from_end(int level, int end) { return end ? 255 - level : level; }
MATH float pivot_of_end(int end) { return end ? to_real(255 + dark_level) : -to_real(dark_level); }

/// The misfit of a pixel that the model does not explain.
enum { full_misfit = 16 };

/// How far a pixel is from the nearest of its cell's samples, up to `full_misfit`. `cell` points into the
/// first plane.
MATH int misfit_of(int pixel, GLOBAL const int* cell, BackgroundLayout layout, const float* gains,
                   float pivot) {
  const int plane = layout.pitch * layout.rows;
  int levels[3], least = 255;
  UNROLL for (int c = 0; c < 3; ++c) levels[c] =
      to_whole(clamp((to_real(pixel >> 8 * c & 255) - pivot) / gains[c] + pivot, 0.0f, 255.0f));
  UNROLL for (int i = 0; i < colour_samples; ++i) {
    int apart = 0;
    UNROLL for (int c = 0; c < 3; ++c) apart =
        max(apart, absolute((cell[i * plane] >> 8 * c & 255) - levels[c]));
    least = min(least, apart);
  }
  return min(full_misfit * least / (11 + ((cell[noise_plane * plane] & 0xffff) >> 7)), (int)full_misfit);
}

/// What the points that are not masked say.
typedef struct {
  int points[scene_tiles];
  int unexplained[2][scene_tiles];  ///< With the gains from black, and from white.
  int misfits[2];                   ///< Likewise, summed.
  int sums[2], squares[2];          ///< Of green, in the frame and in the model.
} SceneTally;

MATH float contrast2_of(const SceneTally* tally, int which, int points) {
  const float mean = to_real(tally->sums[which]) / to_real(points);
  return to_real(tally->squares[which]) / to_real(points) - mean * mean;
}

/// A blank frame is passed over. A frame that is unlike the model all over, or much brighter or darker, is
/// too, and the third in a row starts a new model. `gains` has three from each end.
MATH SceneState next_scene(SceneState last, CellShift shift, const float* gains, const SceneTally* tally) {
  int points = 0, unexplained[2] = {0, 0};
  UNROLL for (int i = 0; i < scene_tiles; ++i) {
    points += tally->points[i];
    unexplained[0] += tally->unexplained[0][i];
    unexplained[1] += tally->unexplained[1][i];
  }
  const int end = 4 * tally->misfits[1] < 3 * tally->misfits[0];
  int tiles = 0, changed_tiles = 0;
  UNROLL for (int i = 0; i < scene_tiles; ++i) {
    tiles += tally->points[i] > 0;
    changed_tiles += 6 * (end ? tally->unexplained[1][i] : tally->unexplained[0][i]) > tally->points[i];
  }
  SceneState scene = {shift.x,
                      shift.y,
                      last.x,
                      last.y,
                      {gains[end ? 3 : 0], gains[end ? 4 : 1], gains[end ? 5 : 2]},
                      pivot_of_end(end),
                      scene_learns,
                      last.frame % (1 << 30) + 1,
                      0,
                      last.usual_share};
  const float contrast2 = contrast2_of(tally, 0, max(points, 1));
  const int is_blank = contrast2 < 9.0f && contrast2_of(tally, 1, max(points, 1)) > 16.0f * contrast2 + 25.0f;
  const float share = to_real(end ? unexplained[1] : unexplained[0]) / to_real(max(points, 1));
  const int is_other = (10 * changed_tiles > 7 * tiles && share > fmin(0.27f + last.usual_share, 0.6f)) ||
                       scene.gains[1] > 1.8f || scene.gains[1] < 0.3f;
  if (!is_blank && !is_other && last.frame > 0) {
    scene.usual_share += 0.05f * (share - last.usual_share);
    return scene;
  }

  scene.doubts = is_blank ? 0 : last.doubts + 1;
  scene.action = scene.doubts == 3 || last.frame == 0 ? scene_restarts : scene_waits;
  scene.x = scene.action == scene_waits ? last.x : 0;
  scene.y = scene.action == scene_waits ? last.y : 0;
  // A young model explains less, so a crowd does not restart it again and again.
  scene.usual_share = scene.action == scene_waits ? last.usual_share : 0.2f;
  scene.doubts = scene.action == scene_waits ? scene.doubts : 0;
  return scene;
}

MATH_END
