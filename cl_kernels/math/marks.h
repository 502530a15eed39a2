// The strokes that show corners, tracks and flow.
#pragma once

#include "cl_kernels/math/camera_motion.h"
#include "cl_kernels/records/overlay.h"

#define THIN_LINE 0.6f

MATH_BEGIN

MATH Stroke line_stroke(float x0, float y0, float x1, float y1, float radius, int pen) {
  const Stroke stroke = {x0, y0, x1, y1, radius, pen};
  return stroke;
}

MATH Stroke dot_stroke(float x, float y, float radius, int pen) {
  return line_stroke(x, y, x, y, radius, pen);
}

MATH Stroke no_stroke(void) { return dot_stroke(0.0f, 0.0f, 0.0f, 0); }

MATH int pen_of_id(int id) { return (int)((uint)id % id_pens); }

MATH int follows_camera(Track track, CameraMotion camera, float inlier_px) {
  const float x = track.x - track.dx, y = track.y - track.dy;
  const Homography m = camera.current_from_previous;
  const float depth = m.h[6] * x + m.h[7] * y + m.h[8];
  const float across = (m.h[0] * x + m.h[1] * y + m.h[2]) / depth - track.x,
              down = (m.h[3] * x + m.h[4] * y + m.h[5]) / depth - track.y;
  return camera.status == camera_ok && across * across + down * down < inlier_px * inlier_px;
}

/// Part 0 is the track's step, and part 1 a dot at its end.
MATH Stroke step_stroke(Track track, CameraMotion camera, float inlier_px, int part) {
  if (!shows_motion(track)) return no_stroke();
  const int pen = follows_camera(track, camera, inlier_px) ? green_pen : orange_pen;
  return part == 0 ? line_stroke(track.x - track.dx, track.y - track.dy, track.x, track.y, THIN_LINE, pen)
                   : dot_stroke(track.x, track.y, 1.5f, pen);
}

/// In a list whose ids rise; -1 if it is not there.
MATH int find_track(GLOBAL const Track* tracks, int count, int id) {
  int first = 0;
  for (int left = count; left > 1; left -= left / 2)
    first += tracks[first + left / 2].id <= id ? left / 2 : 0;
  return count > 0 && tracks[first].id == id ? first : -1;
}

/// Part 0 is a dot, part 1 the latest step, and each further one the part before it of a frame ago.
MATH Stroke trail_stroke(Track track, GLOBAL const Track* earlier, int earlier_count,
                         GLOBAL const Stroke* earlier_strokes, float dot_radius, int part) {
  if (part == 0) return dot_stroke(track.x, track.y, dot_radius, pen_of_id(track.id));
  const int found = find_track(earlier, earlier_count, track.id);
  if (found < 0) return no_stroke();
  if (part > 1) return earlier_strokes[found * trail_strokes + part - 1];
  return line_stroke(earlier[found].x, earlier[found].y, track.x, track.y, THIN_LINE, pen_of_id(track.id));
}

/// Part 0 is an arrow's shaft, and the others are its head.
MATH Stroke arrow_stroke(GLOBAL const FlowVector* flow, int width, ArrowGrid grid, int arrow, int part) {
  const int x = arrow % grid.columns * grid.spacing + grid.spacing / 2,
            y = arrow / grid.columns * grid.spacing + grid.spacing / 2;
  const float u = flow[y * width + x].u, v = flow[y * width + x].v;
  if (!(u * u + v * v >= 1.0f)) return no_stroke();
  const float back = part == 0 ? 1.0f : 0.21f, aside = part == 0 ? 0.0f : part == 1 ? 0.21f : -0.21f;
  const float tip_x = to_real(x) + u, tip_y = to_real(y) + v;
  return line_stroke(tip_x - back * u + aside * v, tip_y - back * v - aside * u, tip_x, tip_y, THIN_LINE,
                     dark_pen);
}

MATH_END
