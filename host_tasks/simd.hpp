// Working across the lanes of `real` vectors. For host bodies only.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "cl_kernels/math/memory.h"
#include "marey/parallel.hpp"

MATH_BEGIN

MATH whole load_bytes(const uchar* from) {
#if MAREY_LANES == 16
  return whole(_mm512_maskz_cvtepu8_epi32(0xffff, load_as<__m128i>(from)));
#elif MAREY_LANES == 8
  return whole(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load_as<long long>(from))));
#else
  return whole{from[0], from[1], from[2], from[3]};
#endif
}

MATH real load(const uchar* from) { return to_real(load_bytes(from)); }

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

/// Stores the first `count` lanes.
template <class Number, class Vector>
MATH void store_lanes(Number* to, Vector values, int count) {
  if (count >= lanes) {
    std::memcpy(to, &values, sizeof values);
  } else {
    for (int lane = 0; lane < count; ++lane) to[lane] = values[lane];
  }
}

/// Stores the lowest three bytes of each of the first `count` lanes.
MATH void store_triples(uchar* to, whole values, int count) {
#if MAREY_LANES == 16
  const whole quarters = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
  const __m512i triples =
      _mm512_shuffle_epi8(__m512i(values), _mm512_set4_epi32(0, 0x0e0d0c0a, 0x09080605, 0x04020100));
  return _mm512_mask_storeu_epi8(to, (1ULL << 3 * clamp(count, 0, lanes)) - 1,
                                 _mm512_maskz_permutexvar_epi32(0xffff, __m512i(quarters), triples));
#elif MAREY_LANES == 8
  using Bytes = uchar __attribute__((vector_size(4 * lanes)));
  if (count >= lanes) {
    const auto packed = [&]<int... I>(std::integer_sequence<int, I...>) {
      return __builtin_shufflevector(Bytes(values), Bytes(values),
                                     (I / 16 * 16 + (I % 16 + I % 16 / 3) % 16)...);
    }(std::make_integer_sequence<int, 4 * lanes>{});
    UNROLL for (int i = 0; i < lanes / 4; ++i)
        std::memcpy(to + 12 * i, reinterpret_cast<const uchar*>(&packed) + 16 * i, 12);
    return;
  }
#endif
  for (int lane = 0; lane < min(count, lanes); ++lane) {
    const int value = values[lane];
    std::memcpy(to + 3 * lane, &value, 3);
  }
}

/// Pixels of one byte or three, each in a lane's lowest. Other bytes may hold anything.
template <int Channels>
MATH whole load_pixels(const uchar* from) {
  return Channels == 1 ? load_bytes(from) : load_triples(from);
}

template <int Channels>
MATH void store_pixels(uchar* to, whole pixels, int count) {
  if (Channels == 1) return store_bytes(to, pixels, count);
  store_triples(to, pixels, count);
}

/// Lane i of the result is lane `Pick(i)` of the concatenation of `a` and `b`.
template <auto Pick, class Vector>
MATH Vector shuffled(Vector a, Vector b) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return __builtin_shufflevector(a, b, Pick(I)...);
  }(std::make_integer_sequence<int, lanes>{});
}

constexpr int even_lane(int i) { return 2 * i; }
constexpr int odd_lane(int i) { return 2 * i + 1; }
template <int Half>
constexpr int interleaved_lane(int i) {
  return Half * lanes / 2 + i / 2 + i % 2 * lanes;
}

MATH real even_lanes(real a, real b) { return shuffled<even_lane>(a, b); }
MATH real odd_lanes(real a, real b) { return shuffled<odd_lane>(a, b); }

/// The first or the second half of a0 b0 a1 b1 and so on.
template <int Half>
MATH real interleaved(real a, real b) {
  return shuffled<interleaved_lane<Half>>(a, b);
}

MATH float min_of_lanes(real values) {
  float minimum = values[0];
  UNROLL for (int lane = 1; lane < lanes; ++lane) minimum = fmin(minimum, values[lane]);
  return minimum;
}

constexpr int padded(int count) { return (count + lanes - 1) / lanes * lanes; }

/// Thread-local scratch memory for one range of a `parallel_for`, on a cache line's border. The next call
/// with the same `T` reuses it.
template <class T>
T* thread_scratch(int count) {
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };
  thread_local std::vector<CacheLine> memory;
  if (memory.size() * sizeof(CacheLine) < count * sizeof(T))
    memory.resize(count * sizeof(T) / sizeof(CacheLine) + 1);
  return reinterpret_cast<T*>(memory.data());
}

MATH_END
