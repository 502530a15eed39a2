// Full-width vectors of bytes and of 16-bit numbers, for the cost volumes.
#pragma once

#include "host_tasks/simd.hpp"

MATH_BEGIN

inline constexpr int byte_lanes = 4 * lanes;
using ByteVector = uchar __attribute__((vector_size(byte_lanes)));
using ShortVector = unsigned short __attribute__((vector_size(byte_lanes)));

MATH ByteVector all_bytes(int value) { return static_cast<uchar>(value) - ByteVector{}; }
MATH ShortVector all_shorts(int value) { return static_cast<unsigned short>(value) - ShortVector{}; }

template <class Vector>
MATH Vector vector_min(Vector a, Vector b) {
  return a < b ? a : b;
}
template <class Vector>
MATH Vector vector_max(Vector a, Vector b) {
  return a > b ? a : b;
}

template <class Vector>
MATH void store_vector(void* to, Vector values) {
  std::memcpy(to, &values, sizeof values);
}

/// Widening to even and odd bytes needs no shuffle.
MATH ShortVector even_bytes(ByteVector bytes) { return ShortVector(bytes) & 255; }
MATH ShortVector odd_bytes(ByteVector bytes) { return ShortVector(bytes) >> 8; }

MATH int min_short(ShortVector values) {
#if MAREY_LANES >= 8
#if MAREY_LANES == 16
  const __m256i half = _mm256_min_epu16(_mm512_maskz_extracti64x4_epi64(15, __m512i(values), 0),
                                        _mm512_maskz_extracti64x4_epi64(15, __m512i(values), 1));
#else
  const auto half = __m256i(values);
#endif
  const __m128i eight = _mm_min_epu16(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
  return _mm_cvtsi128_si32(_mm_minpos_epu16(eight)) & 0xffff;
#else
  values = vector_min(values, __builtin_shufflevector(values, values, 4, 5, 6, 7, 0, 1, 2, 3));
  values = vector_min(values, __builtin_shufflevector(values, values, 2, 3, 0, 1, 6, 7, 4, 5));
  return min(values[0], values[1]);
#endif
}

MATH int min_byte(ByteVector values) {
  return min_short(ShortVector(vector_min(values, ByteVector(odd_bytes(values)))));
}

MATH_END
