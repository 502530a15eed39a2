#include <atomic>

#include "cl_kernels/math/pixels.h"
#include "host_tasks/filters.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

template <class Body>
void for_runs(Source image, const Body& body) {
  parallel_for(static_cast<int>(image.size.area()), 1 << 16, body);
}

}  // namespace

template <>
void to_grey<this_isa>(Source from, Target to) {
  for_runs(from, [&](int begin, int end) {
    const Source in = from;  // Copies, which the stores cannot alias.
    uchar* const out = to.data;
    for (int i = begin; i < end; i += lanes)
      store_bytes(out + i, grey_of(load_triples(in.at(i, 0)), 3), end - i);
  });
}

template <>
void threshold_levels<this_isa>(Source from, int level, Target to) {
  for_runs(from, [&](int begin, int end) {
    const uchar* __restrict in = from.data;
    uchar* __restrict out = to.data;
    const auto limit = static_cast<uchar>(level);
    for (int i = begin; i < end; ++i) out[i] = in[i] > limit ? 255 : 0;
  });
}

template <>
void count_levels<this_isa>(Source from, std::span<int> counts) {
  std::fill(counts.begin(), counts.end(), 0);
  for_runs(from, [&](int begin, int end) {
    // Neighbouring pixels use different copies of the histogram, or each increment would wait for the last.
    int own[4][grey_levels] = {};
    constexpr int piece = 1024;
    uchar converted[piece];
    for (int first = begin; first < end; first += piece) {
      const int count = min(piece, end - first);
      for (int i = 0; from.channels == 3 && i < count; i += lanes)
        store_bytes(converted + i, grey_of(load_triples(from.at(first + i, 0)), 3), lanes);
      const uchar* levels = from.channels == 3 ? converted : from.data + first;
      int i = 0;
      for (; i + 4 <= count; i += 4) {
        ++own[0][levels[i]];
        ++own[1][levels[i + 1]];
        ++own[2][levels[i + 2]];
        ++own[3][levels[i + 3]];
      }
      for (; i < count; ++i) ++own[0][levels[i]];
    }
    for (int i = 0; i < grey_levels; ++i)
      std::atomic_ref(counts[i]) += own[0][i] + own[1][i] + own[2][i] + own[3][i];
  });
}

template <>
void equalise<this_isa>(Source from, std::span<const int> counts, Target to) {
  int total = 0, darkest = 0, table[grey_levels];
  for (const int count : counts) {
    total += count;
    darkest = darkest > 0 ? darkest : count;
  }
  for (int level = 0, running = 0; level < grey_levels; ++level)
    table[level] = equalised_level(level, running += counts[level], darkest, total);

  with_channels(from.channels, [&]<int Channels>() {
    for_runs(from, [&](int begin, int end) {
      const Source in = from;
      const Target out = to;
      for (int i = begin; i < end; i += lanes) {
        const whole pixels = load_pixels<Channels>(in.at(i, 0)), greys = grey_of(pixels, Channels);
        store_pixels<Channels>(out.at(i, 0), with_levels(pixels, greys, gather_whole(table, greys), Channels),
                               end - i);
      }
    });
  });
}

}  // namespace marey::host
