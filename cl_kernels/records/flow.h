// What the dense-flow operations hand to each other and to their bodies.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/records.h"

RECORDS_BEGIN

/// Patches lie half over each other, so four of them cover each cell of `patch_step` pixels.
enum { patch_side = 8, patch_step = 4 };

typedef struct {
  float u, v;
  float offset;  ///< How much brighter its match is.
  float cost;    ///< The mean squared difference that remains.
} PatchFlow;

typedef struct {
  int candidates;  ///< Starts that are compared.
  int iterations;
} PatchSearch;

/// What a refinement lowers: the weighted changes of brightness, of its gradient and of the flow.
typedef struct {
  float brightness, gradient, smoothness;
  int robust;  ///< Absolute values, with the images' terms in pixels. Otherwise plain squares.
} FlowEnergy;

/// Red or black halves of a Gauss-Seidel sweep after each warp.
enum { half_sweeps = 8 };

enum { max_window_radius = 15 };

RECORDS_END
