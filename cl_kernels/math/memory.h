// Loads, stores and gathers for shared formulas: one number in a kernel, and one for each lane on the host.
#pragma once

#include "cl_kernels/math/real.h"

#ifdef MAREY_LANES
#include <cstring>
#include <utility>
#endif

MATH_BEGIN

#ifdef MAREY_LANES
template <class Vector>
MATH Vector load_as(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

MATH real load(const float* from) { return load_as<real>(from); }

MATH void store(float* to, real values) { std::memcpy(to, &values, sizeof values); }

/// The four bytes at each offset. Buffers are padded at their end, so any pixel's offset is safe.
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

MATH real gather(const float* base, whole indices) {
  return reinterpret_cast<real>(gather_words<4>(base, indices));
}

/// The float at each index and the one after it, in half the loads of two gathers.
MATH void gather_pair(const float* base, whole indices, real* first, real* second) {
  using Pairs = long long __attribute__((vector_size(4 * lanes)));
  Pairs low, high;
  UNROLL for (int lane = 0; lane < lanes / 2; ++lane) {
    low[lane] = load_as<long long>(base + indices[lane]);
    high[lane] = load_as<long long>(base + indices[lanes / 2 + lane]);
  }
  [&]<int... I>(std::integer_sequence<int, I...>) {
    *first = __builtin_shufflevector(real(low), real(high), (2 * I)...);
    *second = __builtin_shufflevector(real(low), real(high), (2 * I + 1)...);
  }(std::make_integer_sequence<int, lanes>{});
}

MATH whole gather_whole(const int* base, whole indices) { return gather_words<4>(base, indices); }
/// Like `gather_whole`, for indices that count up by one from lane to lane.
MATH whole load_whole(const int* base, whole indices) { return load_as<whole>(base + indices[0]); }
MATH whole gather_four_bytes(const uchar* base, whole offsets) { return gather_words<1>(base, offsets); }

/// The `Count` bytes at each offset. Neighbouring lanes mostly read along a row of an image, and then one
/// load and a shuffle serve four of them, several times as fast as a gather.
template <int Count>
MATH whole gather_bytes(const uchar* base, whole offsets) {
#if MAREY_LANES >= 8
  const auto steps = word(offsets - [&]<int... I>(std::integer_sequence<int, I...>) {
    return __builtin_shufflevector(offsets, offsets, (I & ~3)...);
  }(std::make_integer_sequence<int, lanes>{}));
  const word picks = Count == 1 ? steps | 0x80808000U : (steps | steps << 8) + 0x80800100U;
  const auto eight = [&](int lane) {
    return _mm256_set_m128i(load_as<__m128i>(base + offsets[lane + 4]),
                            load_as<__m128i>(base + offsets[lane]));
  };
#if MAREY_LANES == 16
  if (_mm512_cmpgt_epu32_mask(__m512i(steps), _mm512_set1_epi32(16 - Count)) == 0) {
    const __m512i rows = _mm512_maskz_inserti64x4(0xff, _mm512_castsi256_si512(eight(0)), eight(8), 1);
    return whole(_mm512_shuffle_epi8(rows, __m512i(picks)));
  }
#else
  if (!any_lane(steps > 16 - Count)) return whole(_mm256_shuffle_epi8(eight(0), __m256i(picks)));
#endif
#endif
  return gather_words<1>(base, offsets) & ((1 << 8 * Count) - 1);
}

MATH whole gather_byte(const uchar* base, whole offsets) { return gather_bytes<1>(base, offsets); }
MATH whole gather_byte_pair(const uchar* base, whole offsets) { return gather_bytes<2>(base, offsets); }
#else
MATH real load(GLOBAL const float* from) { return *from; }
MATH void store(GLOBAL float* to, real value) { *to = value; }
MATH real gather(GLOBAL const float* base, whole index) { return base[index]; }
MATH void gather_pair(GLOBAL const float* base, whole index, real* first, real* second) {
  *first = base[index];
  *second = base[index + 1];
}
MATH whole gather_whole(GLOBAL const int* base, whole index) { return base[index]; }
MATH whole load_whole(GLOBAL const int* base, whole index) { return base[index]; }
MATH whole gather_byte(GLOBAL const uchar* base, whole offset) { return base[offset]; }
MATH whole gather_four_bytes(GLOBAL const uchar* base, whole offset) {
  return base[offset] | base[offset + 1] << 8 | base[offset + 2] << 16 | base[offset + 3] << 24;
}
MATH whole gather_byte_pair(GLOBAL const uchar* base, whole offset) {
  return base[offset] | base[offset + 1] << 8;
}
#endif

MATH real between_pair(whole pair, real fraction) {
  return to_real(pair & 255) + fraction * to_real((pair >> 8) - (pair & 255));
}

/// Bilinear, at a point inside the image.
MATH real sample(GLOBAL const uchar* image, int width, int height, real x, real y) {
  const whole column = to_whole(x);
  const whole row = to_whole(y);
  const whole at = row * width + column;
  const real upper = between_pair(gather_byte_pair(image, at), x - to_real(column));
  const real lower =
      between_pair(gather_byte_pair(image, row + 1 < height ? at + width : at), x - to_real(column));
  return upper + (y - to_real(row)) * (lower - upper);
}

MATH_END
