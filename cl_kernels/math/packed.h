// Arithmetic on several small numbers in one word. Where a GPU has an instruction for it that OpenCL C cannot
// name, the variant NATIVE takes that. It gives the same bytes.
#pragma once

#include "cl_kernels/math/real.h"

#ifndef NATIVE
#define NATIVE 0
#endif
// The scheduler defines MAREY_NVIDIA_ARCH as ten times the compute capability.
#if NATIVE && defined(MAREY_NVIDIA_ARCH)
#define PTX_ARCH MAREY_NVIDIA_ARCH
#else
#define PTX_ARCH 0
#endif

MATH_BEGIN

// `with_differences` adds the absolute differences of four bytes under 32 to `sums`, eight times at most.
// `total_of` then gives their sum.
#if PTX_ARCH >= 30
MATH word with_differences(word sums, word a, word b) {
  __asm__("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sums) : "r"(a), "r"(b));
  return sums;
}
MATH whole total_of(word sums) { return sums; }
#elif NATIVE && defined(__AMDGCN__)
MATH word with_differences(word sums, word a, word b) { return __builtin_amdgcn_sad_u8(a, b, sums); }
MATH whole total_of(word sums) { return sums; }
#else
MATH word with_differences(word sums, word a, word b) {
#ifdef MAREY_LANES
  using Bytes = uchar __attribute__((vector_size(4 * lanes)));
  return sums +
         word((Bytes(a) > Bytes(b) ? Bytes(a) : Bytes(b)) - (Bytes(a) < Bytes(b) ? Bytes(a) : Bytes(b)));
#else
  const word biased = (a | 0x80808080U) - b, is_negative = ~biased >> 7 & 0x01010101U;
  return sums + (biased ^ (0x80808080U - is_negative)) + is_negative;
#endif
}

MATH whole total_of(word sums) {
  const word pairs = (sums & 0x00ff00ffU) + (sums >> 8 & 0x00ff00ffU);
  return (whole)((pairs & 0xffffU) + (pairs >> 16));
}
#endif

#ifdef __OPENCL_C_VERSION__
// A pair is two numbers of 16 bits, each under 31744. Those compare as half-precision floats do.

MATH uint pair_of(uint both) { return both * 0x10001U; }

MATH uint min_of_pairs(uint a, uint b) {
#if PTX_ARCH >= 90
  __asm__("min.u16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
#elif PTX_ARCH >= 80
  __asm__("min.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
#else
  return as_uint(min(as_ushort2(a), as_ushort2(b)));
#endif
}

/// The upper number of `low`, and then the lower one of `high`.
MATH uint pair_between(uint low, uint high) {
#if PTX_ARCH > 0
  return low >> 16 | high << 16;
#else
  return upsample((ushort)high, (ushort)(low >> 16));  // Oclgrind cannot run the funnel shift above.
#endif
}

MATH uint even_bytes(uint bytes) { return bytes & 0x00ff00ffU; }
MATH uint odd_bytes(uint bytes) { return bytes >> 8 & 0x00ff00ffU; }
#endif

MATH_END
