// Moving `real` vectors to and from memory, and across their lanes. For host bodies only.
#pragma once

#include <cstring>
#include <vector>

#include "cl_kernels/math/real.h"
#include "scheduler/parallel.hpp"

MATH_BEGIN

template <class Vector>
MATH Vector load_as(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

MATH real load(const float* from) { return load_as<real>(from); }

MATH real load(const uchar* from) {
#if MAREY_LANES == 16
  return to_real(whole(_mm512_maskz_cvtepu8_epi32(0xffff, load_as<__m128i>(from))));
#elif MAREY_LANES == 8
  return to_real(whole(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load_as<long long>(from)))));
#else
  return to_real(whole{from[0], from[1], from[2], from[3]});
#endif
}

MATH void store(float* to, real values) { std::memcpy(to, &values, sizeof values); }

/// Stores the lowest byte of each of the first `count` lanes.
MATH void store_bytes(uchar* to, whole values, int count) {
  using Bytes = uchar __attribute__((vector_size(lanes)));
  const Bytes bytes = __builtin_convertvector(values, Bytes);
  if (count >= lanes) {
    std::memcpy(to, &bytes, lanes);
  } else {
    for (int lane = 0; lane < count; ++lane) to[lane] = bytes[lane];
  }
}

/// The four bytes at each offset. Blocks have slack at their end, so a pixel's offset is always safe.
template <int Scale>
MATH whole gather_words(const void* base, whole offsets) {
#if MAREY_LANES == 16
  return whole(_mm512_mask_i32gather_epi32(__m512i{}, 0xffff, __m512i(offsets), base, Scale));
#else
  // AVX2's gather is no faster than separate loads on most of the CPUs that have it.
  whole words;
  UNROLL for (int lane = 0; lane < lanes; ++lane) {
    words[lane] = load_as<int>(static_cast<const char*>(base) + std::ptrdiff_t{Scale} * offsets[lane]);
  }
  return words;
#endif
}

MATH real gather(const float* base, whole indices) { return reinterpret_cast<real>(gather_words<4>(base, indices)); }

/// Bilinear samples at points inside the image.
MATH real sample(const uchar* image, int width, int height, real x, real y) {
  const whole column = to_whole(x);
  const whole row = to_whole(y);
  const whole at = row * width + column;
  const auto across = [&](whole pair) {
    const real left = to_real(pair & 255);
    return left + (x - to_real(column)) * (to_real(pair >> 8 & 255) - left);
  };
  const real upper = across(gather_words<1>(image, at));
  const real lower = across(gather_words<1>(image, row + 1 < height ? at + width : at));
  return upper + (y - to_real(row)) * (lower - upper);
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

constexpr int padded(int count) { return (count + lanes - 1) / lanes * lanes; }

/// This thread's working memory for one range of a `parallel_for`. One call's result at a time is valid.
template <class T>
T* thread_scratch(int count) {
  thread_local std::vector<T> memory;
  if (std::ssize(memory) < count) memory.resize(count);
  return memory.data();
}

MATH_END
