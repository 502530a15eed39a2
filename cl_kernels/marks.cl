// An item makes one stroke.
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/marks.h"

/// Sets the list's length, and returns whether this item has a stroke to make.
MATH int has_stroke(global List* strokes, uint count, int capacity) {
  if (get_global_id(0) == 0) resize_list(strokes, count, capacity);
  return get_global_id(0) < min(count, (uint)capacity);
}

kernel void mark_corners(global const List* corners, float radius, global List* strokes, int capacity) {
  if (!has_stroke(strokes, corners->count, capacity)) return;
  const Corner corner = ITEMS(Corner, corners)[get_global_id(0)];
  ITEMS(Stroke, strokes)[get_global_id(0)] = dot_stroke(corner.x, corner.y, radius, green_pen);
}

kernel void mark_steps(global const List* tracks, global const CameraMotion* camera, float inlier_px,
                       global List* strokes, int capacity) {
  const int i = get_global_id(0);
  if (!has_stroke(strokes, tracks->count * step_strokes, capacity)) return;
  ITEMS(Stroke, strokes)
  [i] = step_stroke(ITEMS(Track, tracks)[i / step_strokes], *camera, inlier_px, i % step_strokes);
}

kernel void mark_trails(global const List* tracks, global const List* earlier,
                        global const List* earlier_strokes, float dot_radius, global List* strokes,
                        int capacity) {
  const int i = get_global_id(0);
  if (!has_stroke(strokes, tracks->count * trail_strokes, capacity)) return;
  const int known =
      min(min(earlier->count, earlier_strokes->count / trail_strokes), (uint)capacity / trail_strokes);
  ITEMS(Stroke, strokes)
  [i] = trail_stroke(ITEMS(Track, tracks)[i / trail_strokes], ITEMS(Track, earlier), known,
                     ITEMS(Stroke, earlier_strokes), dot_radius, i % trail_strokes);
}

kernel void mark_arrows(global const FlowVector* flow, int width, ArrowGrid grid, global List* strokes,
                        int capacity) {
  const int i = get_global_id(0);
  if (!has_stroke(strokes, grid.columns * grid.rows * arrow_strokes, capacity)) return;
  ITEMS(Stroke, strokes)[i] = arrow_stroke(flow, width, grid, i / arrow_strokes, i % arrow_strokes);
}
