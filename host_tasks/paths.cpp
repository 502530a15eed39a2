#include "cl_kernels/math/paths.h"

#include "host_tasks/byte_vectors.hpp"
#include "host_tasks/volume.hpp"

namespace marey::host {

using namespace math;

namespace {

constexpr int bundled_rows = 4;
constexpr int bundled_columns = 32;

struct alignas(64) CacheLine {
  uchar bytes[64];
};

struct PathVolume {
  Band band;
  int run;
  const uchar* costs;
  const uchar* guide;
  Smoothness smoothness;
  std::array<uchar, 256> jumps;  ///< The jump penalty for each difference in grey.
};

/// Advances neighbouring lines in lockstep, so that memory is read contiguously and no line waits for its own
/// previous step. `penalties` begins at pixel `first_pixel`.
template <bool IsBack>
void follow_lines(const PathVolume& volume, int family, Range lines, uchar* penalties, int first_pixel) {
  const Band band = volume.band;
  const int run = volume.run, slot = run + byte_lanes;
  uchar* paths = thread_scratch<uchar>(2 * bundled_columns * slot + byte_lanes) + byte_lanes;
  std::fill_n(paths - byte_lanes, 2 * lines.size() * slot + byte_lanes, absent_cost);
  PathCursor cursors[bundled_columns] = {};
  int bests[bundled_columns] = {}, greys[bundled_columns] = {};
  for (int i = 0; i < lines.size(); ++i) cursors[i] = path_start(band, family, lines.begin + i, IsBack);
  const std::ptrdiff_t ahead =
      std::ptrdiff_t{run} * (cursors[0].dy * band.width + cursors[0].dx) * (family == 0 ? 8 : 1);

  for (int done = 0; done < line_length(band, family); ++done) {
    for (int i = 0; i < lines.size(); ++i) {
      const PathCursor cursor = std::exchange(cursors[i], next_on_path(cursors[i], band));
      const std::ptrdiff_t pixel = cursor.y * band.width + cursor.x;
      const int grey = volume.guide[pixel];
      const int jump = cursor.is_start != 0 ? 0 : volume.jumps[std::abs(grey - greys[i])];
      const ByteVector step = all_bytes(min(volume.smoothness.step, jump)), further = all_bytes(jump) - step;
      const ByteVector best = all_bytes(bests[i]);
      const uchar *costs = volume.costs + pixel * run, *before = paths + (2 * i + done % 2) * slot;
      uchar *stored = penalties + (pixel - first_pixel) * run, *after = paths + (2 * i + 1 - done % 2) * slot;

      ByteVector minimum = all_bytes(absent_cost);
      for (int level = 0; level < run; level += byte_lanes) {
        __builtin_prefetch(costs + level + ahead);
        __builtin_prefetch(stored + level + ahead, 1);
        const auto own = load_as<ByteVector>(costs + level);
        const ByteVector beside =
            vector_min(load_as<ByteVector>(before + level - 1), load_as<ByteVector>(before + level + 1));
        const ByteVector penalty =
            vector_min(load_as<ByteVector>(before + level) - best, vector_min(beside - best, further) + step);
        const ByteVector path = vector_max(own + penalty, own);  // Saturates padding levels.
        store_vector(after + level, path);
        store_vector(stored + level, IsBack ? penalty + load_as<ByteVector>(stored + level) : penalty);
        minimum = vector_min(minimum, path);
      }
      bests[i] = min_byte(minimum);
      greys[i] = grey;
    }
  }
}

void follow_both_ways(const PathVolume& volume, int family, Range lines, uchar* penalties, int first_pixel) {
  follow_lines<false>(volume, family, lines, penalties, first_pixel);
  follow_lines<true>(volume, family, lines, penalties, first_pixel);
}

template <int Families>
void pick_in_row(const uchar* costs, std::array<const uchar*, 4> penalties, int run, int levels,
                 Smoothness smoothness, std::span<Pick> picks) {
  ShortVector counting;
  for (int i = 0; i < 2 * lanes; ++i) counting[i] = 2 * i;
  const ShortVector none = all_shorts(no_rival);

  // The even levels of each vector lie before its odd ones.
  ShortVector totals[2 * 1024 / byte_lanes];
  const auto total_at = [&](int level) {
    const auto at = static_cast<uint>(level);
    return level < 0 || level >= levels ? +no_rival
                                        : totals[at / byte_lanes * 2 + at % 2][at % byte_lanes / 2];
  };
  const auto levels_in = [&](int vector) {
    return counting + all_shorts(vector / 2 * byte_lanes + vector % 2);
  };
  const int vectors = 2 * run / byte_lanes;

  for (std::size_t x = 0; x < picks.size(); ++x) {
    ShortVector minimum = none;
    for (int i = 0; i < vectors; i += 2) {
      const std::size_t at = x * run + i / 2 * byte_lanes;
      const auto own = load_as<ByteVector>(costs + at);
      ShortVector even = even_bytes(own) * all_shorts(max(2 * Families, 1));
      ShortVector odd = odd_bytes(own) * all_shorts(max(2 * Families, 1));
      for (int family = 0; family < Families; ++family) {
        const auto penalty = load_as<ByteVector>(penalties[family] + at);
        even += even_bytes(penalty);
        odd += odd_bytes(penalty);
      }
      totals[i] = even_bytes(own) == all_shorts(absent_cost) ? none : even;
      totals[i + 1] = odd_bytes(own) == all_shorts(absent_cost) ? none : odd;
      minimum = vector_min(minimum, vector_min(totals[i], totals[i + 1]));
    }
    const int total = min_short(minimum);
    ShortVector first = none, rival = none;
    for (int i = 0; i < vectors; ++i)
      first = vector_min(first, totals[i] == all_shorts(total) ? levels_in(i) : none);
    const int level = min_short(first);
    for (int i = 0; i < vectors; ++i)
      rival = vector_min(rival, levels_in(i) - all_shorts(level - 1) > 2 ? totals[i] : none);
    picks[x] = pick_of(level, total, total_at(level - 1), total_at(level + 1), min_short(rival),
                       costs[x * run + level], smoothness);
  }
}

/// Horizontal paths come last, so that their penalties are used while they are still in the cache.
void pick_in_band(const PathVolume& volume, std::span<uchar> penalties, ImageView<Pick> picks) {
  const Band band = volume.band;
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{band.width} * volume.run;
  const auto family_at = [&](int family, int y) {
    return penalties.data() + ((family - 1) * band.rows + y) * row_bytes;
  };
  const int families = volume.smoothness.paths / 2;
  for (int family = 1; family < families; ++family) {
    parallel_for(band.width, bundled_columns, [&](int begin, int end) {
      for (int line = begin; line < end; line += bundled_columns)
        follow_both_ways(volume, family, {line, min(line + bundled_columns, end)}, family_at(family, 0), 0);
    });
  }

  const auto pick = families == 0 ? pick_in_row<0> : families == 2 ? pick_in_row<2> : pick_in_row<4>;
  const int skipped = band.first_kept - band.top;
  parallel_for(Range{skipped, skipped + band.kept_rows}, bundled_rows, [&](int begin, int end) {
    auto* along = reinterpret_cast<uchar*>(
        thread_scratch<CacheLine>(static_cast<int>(bundled_rows * row_bytes / 64 + 1)));
    for (int top = begin; top < end; top += bundled_rows) {
      const Range rows{top, min(top + bundled_rows, end)};
      if (families > 0) follow_both_ways(volume, 0, rows, along, top * band.width);
      for (int y = rows.begin; y < rows.end; ++y) {
        std::array<const uchar*, 4> all{along + (y - top) * row_bytes};
        for (int family = 1; family < families; ++family) all[family] = family_at(family, y);
        pick(volume.costs + y * row_bytes, all, volume.run, band.levels, volume.smoothness,
             {picks.row(band.top + y), static_cast<std::size_t>(band.width)});
      }
    }
  });
}

}  // namespace

template <>
void pick_levels<this_isa>(HostContext& host, std::span<const Band> bands, const FillBand& fill,
                           ImageView<const uchar> guide, Smoothness smoothness, ImageView<Pick> picks) {
  const Band tallest = std::ranges::max(bands, {}, &Band::rows);
  PathVolume volume{.run = pieces(tallest.levels, byte_lanes) * byte_lanes, .smoothness = smoothness};
  for (int i = 0; i < 256; ++i) volume.jumps[i] = jump_penalty(smoothness, i);
  const std::int64_t cells = std::int64_t{tallest.rows} * tallest.width * volume.run;
  const auto costs = host.scratch<uchar>(cells);
  const auto penalties = host.scratch<uchar>(cells * max(smoothness.paths / 2 - 1, 0));
  for (const Band& band : bands) {
    fill(band, volume.run, costs.data());
    volume.band = band;
    volume.costs = costs.data();
    volume.guide = guide.row(band.top);
    pick_in_band(volume, penalties, picks);
  }
}

}  // namespace marey::host
