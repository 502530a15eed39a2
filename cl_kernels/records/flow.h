// The dense-flow operations' records, shared by host and device.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/records.h"

RECORDS_BEGIN

/// Patches overlap by half, so four of them cover each cell of `patch_step` pixels.
enum { patch_side = 8, patch_step = 4 };

typedef struct {
  float u, v;
  float offset;  ///< How much brighter its match is.
  float cost;    ///< The mean squared difference that remains.
} PatchFlow;

typedef struct {
  int candidates;  ///< The number of starting flows that are compared.
  int iterations;
} PatchSearch;

/// The weights of the variational energy: brightness constancy, gradient constancy and smoothness.
typedef struct {
  float brightness, gradient, smoothness;
  int robust;  ///< L1 penalties, with data terms normalised to pixels. Otherwise L2.
} FlowEnergy;

/// The number of red or black half sweeps of Gauss-Seidel after each warp.
enum { half_sweeps = 8 };

enum { max_window_radius = 15 };

RECORDS_END
