// Counter-based random numbers: a draw depends only on its key, not on who makes it or when.
#pragma once

#include "cl_kernels/math/real.h"

MATH_BEGIN

// Two rounds of multiply and xor-shift, with the low-bias constants that Chris Wellons published.
#define RETURN_HASH(x)                   \
  (x) = ((x) ^ (x) >> 16) * 0x7feb352dU; \
  (x) = ((x) ^ (x) >> 15) * 0x846ca68bU; \
  return (x) ^ (x) >> 16

/// A new key from a key and a counter. Nest calls to count in several dimensions.
MATH uint random_key(uint key, uint counter) {
  uint x = key + (counter + 1) * 0x9e3779b9U;
  RETURN_HASH(x);
}

MATH word random_keys(word key, uint counter) {
  word x = key + (counter + 1) * 0x9e3779b9U;
  RETURN_HASH(x);
}

/// In [0, 1).
MATH real random_uniform(word key) { return real_of_bits(key >> 9 | 0x3f800000U) - 1.0f; }

/// Mean 0 and variance 1, from the sum of four bytes: near enough to Gaussian, and exact everywhere.
MATH real random_normal(word key) {
  const word pairs = (key & 0x00ff00ffU) + (key >> 8 & 0x00ff00ffU);
  const word sum = (pairs & 0xffffU) + (pairs >> 16);
  return (real_of_bits(sum | 0x4b000000U) - (8388608.0f + 510.0f)) * (1.0f / 147.8f);
}

MATH_END
