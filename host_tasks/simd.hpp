// Working across the lanes of `real` vectors. For host bodies only.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "cl_kernels/math/memory.h"
#include "scheduler/parallel.hpp"

MATH_BEGIN

MATH real load(const uchar* from) {
#if MAREY_LANES == 16
  return to_real(whole(_mm512_maskz_cvtepu8_epi32(0xffff, load_as<__m128i>(from))));
#elif MAREY_LANES == 8
  return to_real(whole(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load_as<long long>(from)))));
#else
  return to_real(whole{from[0], from[1], from[2], from[3]});
#endif
}

/// Three bytes for each lane, in its lowest three. Reads up to a whole vector's bytes.
MATH whole load_triples(const uchar* from) {
#if MAREY_LANES == 16
  const whole quarters = {0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
  const __m512i spread = _mm512_maskz_permutexvar_epi32(0xffff, __m512i(quarters), load_as<__m512i>(from));
  return whole(
      _mm512_shuffle_epi8(spread, _mm512_set4_epi32(0x0c0b0a09, 0x09080706, 0x06050403, 0x03020100)));
#elif MAREY_LANES == 8
  const __m256i spread = _mm256_set_m128i(load_as<__m128i>(from + 12), load_as<__m128i>(from));
  const __m128i order = _mm_set_epi32(0x0c0b0a09, 0x09080706, 0x06050403, 0x03020100);
  return whole(_mm256_shuffle_epi8(spread, _mm256_set_m128i(order, order)));
#else
  return whole{load_as<int>(from), load_as<int>(from + 3), load_as<int>(from + 6), load_as<int>(from + 9)};
#endif
}

/// Stores the lowest byte of each of the first `count` lanes.
MATH void store_bytes(uchar* to, whole values, int count) {
  using Bytes = uchar __attribute__((vector_size(lanes)));
#if MAREY_LANES == 8
  const __m256i lowest = _mm256_shuffle_epi8(__m256i(values), _mm256_set1_epi32(0x0c080400));
  const auto bytes = Bytes(_mm_cvtsi128_si64(
      _mm_unpacklo_epi32(_mm256_castsi256_si128(lowest), _mm256_extracti128_si256(lowest, 1))));
#else
  const Bytes bytes = __builtin_convertvector(values, Bytes);
#endif
  if (count >= lanes) {
    std::memcpy(to, &bytes, lanes);
  } else {
    for (int lane = 0; lane < count; ++lane) to[lane] = bytes[lane];
  }
}

/// `first`, `first + 1`, and so on.
MATH whole counting_from(int first) {
  whole numbers;
  UNROLL for (int lane = 0; lane < lanes; ++lane) numbers[lane] = lane;
  return numbers + first;
}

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

template <class Vector>
MATH auto sum_of_lanes(Vector values) {
  using Number = std::remove_reference_t<decltype(values[0])>;
  typedef Number Four __attribute__((vector_size(16)));  // NOLINT(modernize-use-using): GCC needs a typedef.
  Four sum{};
  UNROLL for (int lane = 0; lane < lanes; lane += 4) {
    sum += Four{values[lane], values[lane + 1], values[lane + 2], values[lane + 3]};
  }
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

MATH float least_of_lanes(real values) {
  float least = values[0];
  UNROLL for (int lane = 1; lane < lanes; ++lane) least = fmin(least, values[lane]);
  return least;
}

constexpr int padded(int count) { return (count + lanes - 1) / lanes * lanes; }

/// This thread's working memory for one range of a `parallel_for`. One call's result at a time is valid.
template <class T>
T* thread_scratch(int count) {
  thread_local std::vector<T> memory;
  if (std::ssize(memory) < count) memory.resize(count);
  return memory.data();
}

MATH_END
