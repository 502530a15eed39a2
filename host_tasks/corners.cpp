#include "cl_kernels/math/corners.h"

#include "host_tasks/motion.hpp"
#include "host_tasks/point_grid.hpp"

namespace marey::host {

using namespace math;

namespace {

constexpr int band_rows = 48;

/// Sorts as the selection does: stronger first, then in reading order.
struct Peak {
  std::uint64_t key;

  static Peak at(int x, int y, float score) { return {std::uint64_t{~bits_of(score)} << 32 | y << 16 | x}; }
  [[nodiscard]] float score() const { return real_of_bits(~static_cast<uint>(key >> 32)); }
  [[nodiscard]] Corner corner() const {
    return {static_cast<float>(key & 0xffff), static_cast<float>(key >> 16 & 0xffff), score()};
  }
  bool operator<(Peak other) const { return key < other.key; }
};

struct BandPeaks {
  Peak* peaks;
  int count;
  float best;
};

/// Streams down a band with three rows each of gradients and scores, which stay in the cache.
class BandScanner {
 public:
  BandScanner(Grey image, bool harris)
      : image_(image),
        harris_(harris ? 1 : 0),
        pitch_(padded(image.size.width) + 2 * lanes),
        memory_(thread_scratch<float>(12 * pitch_ + lanes) + lanes - 1) {}

  void scan(int first_row, int end_row, Grey mask, float quality, BandPeaks& band) {
    for (int y = first_row - 2; y < end_row + 2; ++y) {
      compute_gradients(y);
      if (y >= first_row) compute_scores(y - 1);
      if (y >= first_row + 2) find_peaks(y - 2, mask, quality, band);
    }
  }

  void copy_scores(int first_row, int end_row, ImageView<float> response) const {
    for (int y = first_row - 1; y <= end_row; ++y) {
      compute_gradients(y);
      if (y <= first_row) continue;
      compute_scores(y - 1);
      float* out = response.row(y - 1);
      std::fill_n(out, score_margin, 0.0f);
      out =
          std::copy_n(scores(y - 1) + score_margin, image_.size.width - 2 * score_margin, out + score_margin);
      std::fill_n(out, score_margin, 0.0f);
    }
  }

 private:
  [[nodiscard]] float* row(int index) const { return memory_ + std::ptrdiff_t{index} * pitch_; }
  [[nodiscard]] float* gx(int y) const { return row(y % 3); }
  [[nodiscard]] float* gy(int y) const { return row(3 + y % 3); }
  [[nodiscard]] float* scores(int y) const { return row(6 + y % 3); }

  void compute_gradients(int y) const {
    const uchar* __restrict above = image_.row(y - 1);
    const uchar* __restrict level = image_.row(y);
    const uchar* __restrict below = image_.row(y + 1);
    float* __restrict across = gx(y);
    float* __restrict down = gy(y);
    for (int x = 1, end = image_.size.width - 1; x < end; ++x) {
      const int falling = below[x + 1] - above[x - 1];
      const int rising = above[x + 1] - below[x - 1];
      across[x] = static_cast<std::int16_t>(falling + rising + 2 * (level[x + 1] - level[x - 1]));
      down[x] = static_cast<std::int16_t>(falling - rising + 2 * (below[x] - above[x]));
    }
  }

  void compute_scores(int y) const {
    const int width = image_.size.width;
    float* const columns[3] = {row(9), row(10), row(11)};
    const float* const across[3] = {gx(0), gx(1), gx(2)};
    const float* const down[3] = {gy(0), gy(1), gy(2)};
    for (int x = 1; x < width; x += lanes) {
      real xx{}, xy{}, yy{};
      for (int i = 0; i < 3; ++i) {
        const real a = load(across[i] + x);
        const real b = load(down[i] + x);
        xx += a * a;
        xy += a * b;
        yy += b * b;
      }
      store(columns[0] + x, xx);
      store(columns[1] + x, xy);
      store(columns[2] + x, yy);
    }
    float* out = scores(y);
    const int harris = harris_;
    for (int x = 1; x < width - 2; x += lanes) {
      const auto box = [x](const float* sums) {
        return load(sums + x - 1) + load(sums + x) + load(sums + x + 1);
      };
      store(out + x, corner_score(box(columns[0]), box(columns[1]), box(columns[2]), harris));
    }
  }

  void find_peaks(int y, Grey mask, float quality, BandPeaks& band) const {
    const float* above = scores(y - 1);
    const float* level = scores(y);
    const float* below = scores(y + 1);
    const int end = image_.size.width - corner_margin;
    const float min_score = band.best * quality;  // The frame's threshold is at least this.
    for (int x = 1; x < end; x += lanes) {
      const auto best_of_three = [x](const float* p) {
        return fmax(fmax(load(p + x - 1), load(p + x)), load(p + x + 1));
      };
      const real before = fmax(fmax(best_of_three(above), load(level + x - 1)), splat(min_score));
      const real after = fmax(best_of_three(below), load(level + x + 1));
      for (uint hits = true_lanes(is_peak(load(level + x), before, after)); hits != 0; hits &= hits - 1) {
        const int at = x + std::countr_zero(hits);
        if (at < corner_margin || at >= end || (mask.data != nullptr && mask(at, y) == 0)) continue;
        band.peaks[band.count++] = Peak::at(at, y, level[at]);
        band.best = fmax(band.best, level[at]);
      }
    }
  }

  Grey image_;
  int harris_;
  int pitch_;
  float* memory_;  ///< Every loop begins at column 1, so that is aligned.
};

/// Takes the strongest peaks that keep the minimum distance. Most are never reached, so it sorts in batches.
void select(HostContext& host, std::span<Peak> peaks, float min_distance, ListView<Corner> corners) {
  PointGrid chosen(host, corners.capacity() + 1, min_distance);
  std::ptrdiff_t batch = 3 * std::ptrdiff_t{corners.capacity()} + 16;
  for (auto next = peaks.begin(); next != peaks.end(); batch *= 2) {
    const auto end = next + std::min(batch, peaks.end() - next);
    std::nth_element(next, end, peaks.end());
    std::sort(next, end);
    for (; next != end; ++next) {
      const Corner corner = next->corner();
      if (chosen.has_near(corner.x, corner.y)) continue;
      chosen.add(corner.x, corner.y);
      corners.push_back(corner);
      if (corners.overflowed()) return;
    }
  }
}

}  // namespace

template <>
void corner_response<this_isa>(Grey image, bool harris, ImageView<float> response) {
  const auto [width, height] = image.size;
  const int rows = width > 2 * score_margin ? max(height - 2 * score_margin, 0) : 0;
  for (int y = 0; y < height; ++y) {
    if (y < score_margin || y >= score_margin + rows) std::fill_n(response.row(y), width, 0.0f);
  }
  parallel_for(rows, band_rows, [&](int begin, int end) {
    BandScanner(image, harris).copy_scores(score_margin + begin, score_margin + end, response);
  });
}

template <>
void detect_corners<this_isa>(HostContext& host, Grey image, Grey mask, bool harris, float quality,
                              float min_distance, ListView<Corner> corners) {
  corners.resize(0);
  const int rows = image.size.height - 2 * corner_margin;
  if (rows <= 0 || image.size.width <= 2 * corner_margin) return;

  const std::int64_t max_per_band = std::int64_t{band_rows / 2} * pieces(image.size.width, 2);
  const auto bands = host.scratch<BandPeaks>(pieces(rows, band_rows));
  const auto peaks = host.scratch<Peak>(std::ssize(bands) * max_per_band);
  parallel_for(static_cast<int>(bands.size()), 1, [&](int begin, int end) {
    BandScanner scanner(image, harris);
    for (int i = begin; i < end; ++i) {
      BandPeaks band{&peaks[i * max_per_band], 0, 0.0f};
      const int first = corner_margin + i * band_rows;
      scanner.scan(first, min(first + band_rows, corner_margin + rows), mask, quality, band);
      bands[i] = band;
    }
  });

  float best = 0.0f;
  for (const BandPeaks& band : bands) best = fmax(best, band.best);
  std::size_t count = 0;
  for (const BandPeaks& band : bands) {
    for (const Peak peak : std::span(band.peaks, band.count)) {
      peaks[count] = peak;
      count += peak.score() > best * quality ? 1 : 0;
    }
  }
  select(host, peaks.first(count), min_distance, corners);
}

}  // namespace marey::host
