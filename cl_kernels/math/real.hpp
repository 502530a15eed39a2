// The C++ side of real.h: the types, and the OpenCL built-ins that formulas use.
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>

#include "cl_kernels/records/portable.h"

#if defined(MAREY_LANES) && defined(__SSE2__)
#include <immintrin.h>
#endif

// Each instruction set has its own namespace, so that the linker cannot mix up their inline functions.
#ifndef MAREY_ISA
#define MAREY_ISA scalar
#endif
#define MATH_BEGIN        \
  namespace marey::math { \
  inline namespace MAREY_ISA {
#define MATH_END \
  }              \
  }
#define MATH inline __attribute__((always_inline))
#define GLOBAL
#define UNROLL _Pragma("GCC unroll 32")

MATH_BEGIN

using std::cos;
using std::exp;
using std::fabs;
using std::floor;
using std::isfinite;
using std::log;
using std::sin;
using std::sqrt;

// clang-format off
MATH int min(int a, int b) { return b < a ? b : a; }
MATH int max(int a, int b) { return a < b ? b : a; }
MATH int absolute(int x) { return x < 0 ? -x : x; }
MATH int clamp(int x, int low, int high) { return min(max(x, low), high); }
MATH float fmin(float a, float b) { return a < b ? a : b; }
MATH float fmax(float a, float b) { return a > b ? a : b; }
MATH float clamp(float x, float low, float high) { return fmin(fmax(x, low), high); }
MATH int clz(uint x) { return std::countl_zero(x); }
MATH int popcount(uint x) { return std::popcount(x); }
MATH int to_whole(float x) { return static_cast<int>(x); }
MATH float to_real(int x) { return static_cast<float>(x); }
MATH float real_of_bits(uint x) { return std::bit_cast<float>(x); }
MATH uint bits_of(float x) { return std::bit_cast<uint>(x); }
MATH float quick_sqrt(float x) { return sqrt(x); }
// clang-format on

#ifdef MAREY_LANES
inline constexpr int lanes = MAREY_LANES;
using real = float __attribute__((vector_size(4 * lanes)));
using whole = int __attribute__((vector_size(4 * lanes)));
using word = uint __attribute__((vector_size(4 * lanes)));

// clang-format off
MATH real splat(float x) { return x - real{}; }
#if MAREY_LANES == 16  // Against a constant, GCC would compare and blend.
MATH real fmin(real a, real b) { return _mm512_maskz_min_ps(0xffff, a, b); }
MATH real fmax(real a, real b) { return _mm512_maskz_max_ps(0xffff, a, b); }
#elif MAREY_LANES == 8
MATH real fmin(real a, real b) { return _mm256_min_ps(a, b); }
MATH real fmax(real a, real b) { return _mm256_max_ps(a, b); }
#else
MATH real fmin(real a, real b) { return a < b ? a : b; }
MATH real fmax(real a, real b) { return a > b ? a : b; }
#endif
MATH real clamp(real x, float low, float high) { return fmin(fmax(x, splat(low)), splat(high)); }
MATH whole min(whole a, whole b) { return b < a ? b : a; }
MATH whole max(whole a, whole b) { return a < b ? b : a; }
MATH whole absolute(whole x) { return x < 0 ? -x : x; }
MATH whole clamp(whole x, int low, int high) { return min(max(x, low - whole{}), high - whole{}); }
MATH whole to_whole(real x) { return __builtin_convertvector(x, whole); }
MATH real to_real(whole x) { return __builtin_convertvector(x, real); }
MATH real real_of_bits(word x) { return reinterpret_cast<real>(x); }
MATH word bits_of(real x) { return reinterpret_cast<word>(x); }
MATH real fabs(real x) { return real_of_bits(bits_of(x) & 0x7fffffffU); }
// clang-format on

/// A bit for each lane of a comparison.
MATH uint true_lanes(whole comparison) {
#if MAREY_LANES == 16
  return _mm512_movepi32_mask(__m512i(comparison));
#elif MAREY_LANES == 8
  return static_cast<uint>(_mm256_movemask_ps(__m256(comparison)));
#else
  return (comparison[0] & 1) | (comparison[1] & 2) | (comparison[2] & 4) | (comparison[3] & 8);
#endif
}

MATH bool any_lane(whole comparison) { return true_lanes(comparison) != 0; }

/// `first`, `first + 1`, and so on.
MATH whole lane_indices(int first) {
  whole numbers;
  UNROLL for (int lane = 0; lane < lanes; ++lane) numbers[lane] = lane;
  return numbers + first;
}

template <class Vector>
MATH auto sum_of_lanes(Vector values) {
  constexpr int half = sizeof values / sizeof values[0] / 2;
  if constexpr (half == 1) {
    return values[0] + values[1];
  } else {
    return sum_of_lanes([&]<int... I>(std::integer_sequence<int, I...>) {
      return __builtin_shufflevector(values, values, I...) +
             __builtin_shufflevector(values, values, (half + I)...);
    }(std::make_integer_sequence<int, half>{}));
  }
}

MATH real quick_sqrt(real x) {
#if MAREY_LANES == 16
  return _mm512_maskz_sqrt_ps(0xffff, x);
#elif MAREY_LANES == 8
  return _mm256_sqrt_ps(x);
#else
  for (int lane = 0; lane < lanes; ++lane) x[lane] = sqrt(x[lane]);
  return x;
#endif
}
#else
using real = float;
using whole = int;
using word = uint;
MATH real splat(float x) { return x; }
MATH bool any_lane(whole comparison) { return comparison != 0; }
#endif

MATH real quick_recip(real x) { return 1.0f / x; }
MATH real quick_rsqrt(real x) { return 1.0f / quick_sqrt(x); }

MATH_END
