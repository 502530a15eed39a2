// YUV frames, and what is drawn on them.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

/// The factors between YUV and RGB.
typedef struct {
  int black;                                                           ///< Its luma.
  int luma_gain, red_from_v, green_from_u, green_from_v, blue_from_u;  ///< In 1/8192.
  int y_from_red, y_from_green, y_from_blue;                           ///< These and the rest in 1/32768.
  int u_from_red, u_from_green, u_from_blue;
  int v_from_red, v_from_green, v_from_blue;
} YuvMatrix;

/// The colours below `id_pens` go to ids in turn.
enum { id_pens = 6, green_pen = id_pens, orange_pen, dark_pen };

/// A line with round ends, or a dot.
typedef struct {
  float x0, y0, x1, y1;
  float radius;  ///< Half of its width. With 0, nothing is drawn.
  int pen;
} Stroke;

enum { trail_strokes = 8, step_strokes = 2, arrow_strokes = 3 };  ///< For each track or arrow.

typedef struct {
  int columns, rows;
  int spacing;
} ArrowGrid;

/// The length of flow that gets full saturation.
typedef struct {
  float full_px;
  int frames;  ///< That it has seen.
} FlowScale;

enum { flow_sample_spacing = 8, flow_length_bins = 1024 };

RECORDS_END
