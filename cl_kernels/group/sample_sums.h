// Sums of samples in global memory, in wide loads and stores. Intel's compiler also copies a struct that is
// stored as a whole through private memory.
#pragma once

#include "cl_kernels/math/fit_affine.h"

MATH SampleSums load_sums(global const float4* sums, int at) {
  const float4 a = sums[3 * at], b = sums[3 * at + 1], c = sums[3 * at + 2];
  const SampleSums loaded = {{a.x, a.y, a.z}, {a.w, b.x, b.y}, {b.z, b.w, c.x}, c.y, c.z, c.w};
  return loaded;
}

MATH void store_sums(global float4* sums, int at, SampleSums s) {
  sums[3 * at] = (float4)(s.weight.value, s.weight.x, s.weight.y, s.u.value);
  sums[3 * at + 1] = (float4)(s.u.x, s.u.y, s.v.value, s.v.x);
  sums[3 * at + 2] = (float4)(s.v.y, s.xx, s.xy, s.yy);
}
