// Weighs whether a cell is a moving object's. Evidence runs from -1 to 1, and is carried along the flow from
// frame to frame.
#pragma once

#include "cl_kernels/math/motion_survey.h"
#include "cl_kernels/math/pixels.h"

MATH_BEGIN

/// A cell's label is its share in the objects' colours. The highest also marks strong evidence.
enum { strong_label = 255 };

/// Flow is dragged along around an overlay, so its surroundings are ignored too.
enum { overlay_frames = 4, max_overlay_frames = 12, overlay_reach = 7 };

MATH whole next_overlay(GLOBAL const uchar* overlays, PyramidLevel cells, whole x, int y, whole is_pinned,
                        real camera_speed) {
  const whole none = x & 0, frames = gather_byte(overlays, y * cells.width + x) & (overlay_step - 1);
  const whole next = is_pinned              ? clamp(frames + 1, 0, max_overlay_frames)
                     : camera_speed > 0.25f ? clamp(frames - 2, 0, max_overlay_frames)
                                            : frames;
  whole reach = next >= (int)overlay_frames ? none + (int)overlay_reach : none;
  UNROLL for (int i = 0; i < 8; ++i) {
    const int step = i < 4 ? 1 : 2, dx = i % 2 ? step : -step, dy = i % 4 < 2 ? step : -step;
    const whole column = clamp(i < 4 && i % 3 == 0 ? x : x + dx, 0, cells.width - 1);
    const int row = clamp(i < 4 && i % 3 != 0 ? y : y + dy, 0, cells.height - 1);
    reach = max(reach, (gather_byte(overlays, row * cells.width + column) / (int)overlay_step) - step);
  }
  return next + reach * (int)overlay_step;
}

MATH real tile_value(GLOBAL const float* tiles, PyramidLevel cells, real x, real y) {
  const int across = tiles_across(cells), down = motion_tiles / across;
  return sample_plane(
      tiles, 1,
      bilinear_cell(across, down, across, (x + 0.5f) * (to_real(across) / to_real(cells.width)) - 0.5f,
                    (y + 0.5f) * (to_real(down) / to_real(cells.height)) - 0.5f));
}

/// The images that a cell's evidence comes from, each with a byte for each cell.
typedef struct {
  GLOBAL const uchar *previous, *current;
  GLOBAL const uchar *changes, *allowed;
  GLOBAL const uchar *evidence, *overlays;  ///< Of the previous frame.
} EvidenceSources;

typedef struct {
  whole evidence, overlay, label;
  real prior;  ///< What the cell gains by being an object's.
} CellVerdict;

/// The speed that counts as motion. It rises with the frame's restlessness, with the camera's speed, and near
/// fast things, whose flow spills over.
MATH real needed_speed(GLOBAL const MotionSurvey* survey, PyramidLevel cells, real x, real y,
                       real camera_speed, MotionRules rules) {
  return 0.02f + 0.1f * rules.slack + 1.3f * survey->restlessness + 0.03f * camera_speed +
         0.167f * tile_value(survey->far_speeds, cells, x, y);
}

/// How far a cell's grey is from that of its two origins, and how steep the image is there.
typedef struct {
  real by_camera, by_flow, slope;
  real unmatched;  ///< From 0 where the flow explains the cell, to 1 where it does not.
} CellMisfit;

MATH CellMisfit cell_misfit(whole column, int row, CellOrigins origins, EvidenceSources from,
                            PyramidLevel cells, float gain) {
  const whole at = row * cells.width + column;
  const real now = to_real(gather_byte(from.current, at));
  const real by_camera =
      fabs(now - gain * sample_near(from.previous, cells.width, cells.height, origins.by_camera));
  const real by_flow =
      fabs(now - gain * sample_near(from.previous, cells.width, cells.height, origins.by_flow));
  const real slope =
      fabs(to_real(gather_byte(from.current, column + 1 < cells.width ? at + 1 : at)) - now) +
      fabs(to_real(gather_byte(from.current, row + 1 < cells.height ? at + cells.width : at)) - now);
  const CellMisfit misfit = {by_camera, by_flow, slope,
                             by_flow * quick_recip(by_flow + 9.0f + 0.25f * slope)};
  return misfit;
}

/// This frame's evidence, from the speed over the needed one. The pixels must bear the flow out: where the
/// image is plain they say little either way, and where an object has just left they match nothing.
MATH real fresh_evidence(real speed_ratio, CellMisfit misfit, whole was_covered, MotionRules rules) {
  const real one = splat(1.0f), by_speed = fmin(speed_ratio - 1.0f, one);
  const real better =
      clamp((misfit.by_camera - misfit.by_flow) * (1.0f / (rules.min_change + 0.01f)) - 0.25f, 0.0f, 1.0f);
  const real trust = by_speed > 0.0f ? blend(clamp(0.06f * misfit.slope, 0.1f, 0.5f), one, better)
                                     : fmin(0.5f + 0.15f * misfit.slope, one);
  const real doubt = was_covered ? 0.3f * (1.0f + misfit.unmatched) * misfit.unmatched : splat(0.0f);
  return blend(by_speed * trust, -one, doubt);
}

/// Evidence rises quickly and falls slowly, the more so if nothing near moves: the object may only have
/// paused.
MATH real lasting_evidence(real carried, real fresh, real near_speed_ratio, CellMisfit misfit) {
  const real fall =
      0.3f * clamp(0.5f * near_speed_ratio, 0.15f, 1.0f) + 0.5f * misfit.unmatched * misfit.unmatched;
  return blend(carried, fresh, fresh > carried ? splat(0.75f) : fall);
}

/// The fine change that speaks for itself. It rises in a cluttered frame and near what flow has found, but
/// less so under a still camera, whose frames are never out of line, and there not at all for what is new.
MATH real needed_change(GLOBAL const MotionSurvey* survey, real near_speed, real camera_speed, real newness,
                        MotionRules rules) {
  const float least = 1.0f + 3.5f * rules.min_change, clutter = 20.0f * survey->clutter;
  const real known = clamp(2.5f - 4.0f * newness, 0.0f, 1.0f);
  return camera_speed < 0.1f ? (least + fmin(clutter, 15.0f)) * (1.0f + known * fmin(near_speed, splat(1.5f)))
                             : (least + clutter) * (1.0f + near_speed);
}

/// `is_fresh` says that the previous frame has no evidence to carry.
MATH CellVerdict weigh_cell(whole column, int row, MovingCells moving, EvidenceSources from,
                            GLOBAL const MotionSurvey* survey, const BorderLayer* layers, float gain,
                            int is_fresh, MotionRules rules) {
  const PyramidLevel cells = moving.cells;
  const whole at = row * cells.width + column, none = at & 0;
  const real x = to_real(column), y = splat(to_real(row)), one = splat(1.0f);
  const CellOrigins origins = origins_of(moving, x, y);
  const real camera_x = origins.by_camera.x - x, camera_y = origins.by_camera.y - y;
  const real camera_speed = quick_sqrt(camera_x * camera_x + camera_y * camera_y);
  const whole was_object = was_object_at(moving, origins.by_flow);
  const whole was_covered = was_object_at(moving, origins.by_camera);

  // Weigh the flow.
  const real per_needed = quick_recip(needed_speed(survey, cells, x, y, camera_speed, rules));
  const real near_speed = tile_value(survey->near_speeds, cells, x, y);
  const CellMisfit misfit = cell_misfit(column, row, origins, from, cells, gain);
  const real fresh = fresh_evidence(unexplained_speed(own_motion(origins), x, y, layers, cells) * per_needed,
                                    misfit, was_covered, rules);
  const real carried =
      sample_near(from.evidence, cells.width, cells.height, origins.by_flow) * (2.0f / 255) - 1.0f;
  const real evidence = is_fresh ? fresh : lasting_evidence(carried, fresh, near_speed * per_needed, misfit);

  // Weigh the fine change. Neither can be checked for what has only just come into the picture.
  const whole change = gather_byte(from.changes, at), is_pinned = change == (int)pinned_detail;
  const whole was_in_view = depth_in_picture(survey->bars, cells, origins.by_camera.x, origins.by_camera.y) >
                            fmin(2.0f * camera_speed, 5.0f * one);
  // What the flow cannot match is new, unless an object may just have uncovered it.
  const real newness = (was_covered | (none + is_fresh != 0)) ? splat(0.0f) : misfit.unmatched;
  const real needed = needed_change(survey, near_speed, camera_speed, newness, rules);
  const real fine = (was_in_view & (is_pinned == 0)) ? to_real(change) * quick_recip(needed) - 1.0f : -one;
  const whole is_borne_out = was_in_view & (misfit.by_camera > 4.0f * misfit.by_flow + rules.min_change);
  const whole is_strong = (fine > 0.5f) | ((evidence > 0.4f) & (was_object | is_borne_out));

  // The cut leans towards the background, and a little towards the last mask.
  const real by_motion = evidence - 0.2f + (is_fresh ? splat(0.0f) : was_object ? 0.1f * one : -0.1f * one);
  const real prior = fine > 0.0f ? fmax(by_motion, 4.0f * fmin(fine, one)) : by_motion;
  const whole share = (was_object | (none + is_fresh != 0))
                          ? to_whole(254.0f * clamp(2.5f * (evidence - 0.2f), 0.0f, 1.0f))
                          : none;

  const whole overlay = depth_in_picture(survey->bars, cells, x, y) > 0.0f
                            ? next_overlay(from.overlays, cells, column, row, is_pinned, camera_speed)
                            : none + (int)overlay_step;
  const whole counts = (overlay < (int)overlay_step) & (gather_byte(from.allowed, at) != 0);
  const CellVerdict verdict = {counts ? rounded_byte(127.5f * (evidence + 1.0f)) : none, overlay,
                               counts ? (is_strong ? none + (int)strong_label : share) : none,
                               counts ? prior : -100.0f * one};
  return verdict;
}

/// While the camera's motion is unknown, nothing is an object.
MATH CellVerdict no_verdict(whole column) {
  const CellVerdict verdict = {column & 0, column & 0, column & 0, splat(-100.0f)};
  return verdict;
}

MATH_END
