#include "cl_kernels/math/stereo_costs.h"

#include "host_tasks/byte_vectors.hpp"
#include "host_tasks/volume.hpp"

namespace marey::host {

using namespace math;

namespace {

/// A value for each pixel of the right image. Rows are stored reversed, so that a left pixel's candidate
/// matches are contiguous in order of disparity.
template <class Number>
struct ReversedImage {
  Number* data;
  int stride;
  int last;  ///< The left column whose match at the first disparity is stored first.

  [[nodiscard]] Number* of(int x, int y) const { return data + std::ptrdiff_t{y} * stride + last - x; }
};

struct PairSignatures {
  ImageView<int> left;
  ImageView<uchar> left_slopes_down;
  std::array<ReversedImage<uchar>, 5>
      right;  ///< One plane for each byte of the signatures, and the slopes down.
  ImageView<int> left_sums;
  ImageView<float> left_scales;
  ReversedImage<int> right_sums;
  ReversedImage<float> right_scales;
  StereoCost cost;

  [[nodiscard]] uint signature(int x, int y) const { return left(clamp(x, 0, left.size.width - 1), y); }
};

struct RowSignatures {
  std::vector<int> signatures, slopes_down, sums;
  std::vector<float> scales;
  std::vector<uchar> rows;

  void compute(ImageView<const uchar> image, int y, StereoCost cost, Tone tone) {
    constexpr int margin = max_stereo_radius;
    const auto [width, height] = image.size;
    const int stride = padded(width) + 2 * margin, reach = cost.kind == ncc_cost ? max(cost.radius, 2) : 2;
    rows.resize((2 * reach + 1) * stride + byte_lanes);
    signatures.resize(padded(width));
    slopes_down.resize(padded(width));
    sums.resize(padded(width));
    scales.resize(padded(width));
    const auto at = [&](int x, int j) { return &rows[(j + reach) * stride + margin + x]; };
    for (int j = -reach; j <= reach; ++j) {
      const uchar* from = image.row(clamp(y + j, 0, height - 1));
      std::fill_n(std::copy_n(from, width, std::fill_n(at(-margin, j), margin, from[0])), margin,
                  from[width - 1]);
    }
    for (int x = 0; x < width; x += lanes) {
      whole window[25];
      UNROLL for (int i = 0; i < 25; ++i) window[i] = load_bytes(at(x + i % 5 - 2, i / 5 - 2));
      whole slope_down{};
      store_vector(&signatures[x], cost.kind == gradient_cost ? toned_signature(window, tone, &slope_down)
                                                              : signature_of(window));
      store_vector(&slopes_down[x], slope_down);
      if (cost.kind != ncc_cost) continue;
      whole sum{}, squares{};
      for (int j = -cost.radius; j <= cost.radius; ++j) {
        for (int i = -cost.radius; i <= cost.radius; ++i) {
          const whole grey = load_bytes(at(x + i, j)) - 128;
          sum += grey;
          squares += grey * grey;
        }
      }
      store_vector(&sums[x], sum);
      store(&scales[x], inverse_spread(sum, squares, (2 * cost.radius + 1) * (2 * cost.radius + 1)));
    }
  }
};

/// Terms that fit a byte, summed in 16 bits.
template <int Kind>
struct ByteTerms {
  static constexpr int levels = byte_lanes;

  ShortVector even, odd;

  friend ByteTerms operator+(ByteTerms a, ByteTerms b) { return {a.even + b.even, a.odd + b.odd}; }
  friend ByteTerms operator-(ByteTerms a, ByteTerms b) { return {a.even - b.even, a.odd - b.odd}; }

  static ByteTerms at(const PairSignatures& pair, int x, int y, int level) {
    const uint own = pair.signature(x, y);
    const auto own_byte = [&](int i) {
      return all_bytes(i < 4 ? static_cast<int>(own >> 8 * i)
                             : pair.left_slopes_down(clamp(x, 0, pair.left.size.width - 1), y));
    };
    const auto other_byte = [&](int i) { return load_as<ByteVector>(pair.right[i].of(x, y) + level); };
    const auto apart = [&](int i, int cap) {
      return vector_min(vector_max(own_byte(i), other_byte(i)) - vector_min(own_byte(i), other_byte(i)),
                        all_bytes(cap));
    };
    const auto ones_in_nibbles = [&](int i) {
      auto bits = ShortVector(own_byte(i) ^ other_byte(i));
      bits -= bits >> 1 & 0x5555;
      return (bits & 0x3333) + (bits >> 2 & 0x3333);
    };
    ByteVector term = apart(2, Kind == sad_cost      ? +sad_cap
                               : Kind == census_cost ? +grey_cap
                                                     : grey_slack + 4 * far_grey_cap);
    if (Kind == gradient_cost) {
      const ByteVector beyond = vector_max(term, all_bytes(grey_slack)) - all_bytes(grey_slack);
      term = ByteVector(ShortVector(beyond) >> 2 & 0x3f3f) + apart(4, slope_down_cap);
    }
    if (Kind != sad_cost) {
      const ShortVector ones = ones_in_nibbles(0) + ones_in_nibbles(1);
      term += apart(3, gradient_cap) + ByteVector((ones + (ones >> 4)) & 0x0f0f);
    }
    if (Kind == gradient_cost) term = vector_min(term, all_bytes(term_cap));
    return {even_bytes(term), odd_bytes(term)};
  }

  void store_costs(const PairSignatures& /*pair*/, int /*x*/, int /*y*/, int /*level*/, int multiplier,
                   uchar* to) const {
    const ShortVector by = all_shorts(multiplier);
    store_vector(to, (even * by + 256) >> 9 | (odd * by + 256) >> 9 << 8);
  }
};

struct Products {
  static constexpr int levels = lanes;

  whole sum;

  friend Products operator+(Products a, Products b) { return {a.sum + b.sum}; }
  friend Products operator-(Products a, Products b) { return {a.sum - b.sum}; }

  static Products at(const PairSignatures& pair, int x, int y, int level) {
    return {(static_cast<int>(pair.signature(x, y) >> 16 & 255) - 128) *
            (load_bytes(pair.right[2].of(x, y) + level) - 128)};
  }

  void store_costs(const PairSignatures& pair, int x, int y, int level, int /*multiplier*/, uchar* to) const {
    const real scales = pair.left_scales(x, y) * load(pair.right_scales.of(x, y) + level);
    store_bytes(to,
                correlation_cost(sum, pair.left_sums(x, y) - whole{},
                                 load_as<whole>(pair.right_sums.of(x, y) + level), scales, pair.cost),
                lanes);
  }
};

/// Running sums along the rows and down the columns of strips, whose state stays in the cache.
template <class Terms>
void sum_windows(const PairSignatures& shared, Band band, int run, uchar* costs) {
  constexpr int strip = 64;
  parallel_for(band.width, strip, [&](int begin, int end) {
    const PairSignatures pair = shared;
    const int radius = pair.cost.radius, window_side = 2 * radius + 1,
              multiplier = cost_multiplier(pair.cost);
    const int vectors = pieces(band.levels, Terms::levels), state = (window_side + 1) * vectors * strip;
    Terms* const sums = thread_scratch<Terms>(state);
    for (int left = begin; left < end; left += strip) {
      const int width = min(strip, end - left);
      std::fill_n(sums, state, Terms{});
      for (int y = -2 * radius; y < band.rows; ++y) {
        const int row = clamp(band.top + y + radius, 0, band.height - 1);
        uchar* const out = costs + (std::ptrdiff_t{max(y, 0)} * band.width + left) * run;
        for (int vector = 0; vector < vectors; ++vector) {
          const int level = vector * Terms::levels;
          Terms *down = sums + vector * strip,
                *oldest = down + (1 + (y + 2 * radius) % window_side) * vectors * strip;
          Terms terms[strip + 2 * max_stereo_radius], across{};
          for (int i = 0; i < 2 * radius; ++i)
            across = across + (terms[i] = Terms::at(pair, left - radius + i, row, level));
          for (int x = 0; x < width; ++x) {
            across = across + (terms[x + 2 * radius] = Terms::at(pair, left + x + radius, row, level));
            const Terms window = down[x] + across - oldest[x];
            down[x] = window;
            oldest[x] = across;
            across = across - terms[x];
            if (y < 0) continue;
            __builtin_prefetch(out + (std::ptrdiff_t{band.width} + x) * run + level, 1);
            window.store_costs(pair, left + x, band.top + y, level, multiplier, out + x * run + level);
          }
        }
        for (int x = 0; x < width && run > band.levels; ++x)
          std::fill_n(out + x * run + band.levels, run - band.levels, absent_cost);
      }
    }
  });
}

std::array<Tone, 2> measure_tones(ImageView<const uchar> left, ImageView<const uchar> right) {
  int sums[2][2] = {};
  for (int sample = 0; sample < tone_samples; ++sample) {
    for (const int i : {0, 1}) {
      const int grey = (i == 0 ? left : right).data[tone_sample(left.size.width, left.size.height, sample)];
      sums[i][0] += grey;
      sums[i][1] += grey * grey;
    }
  }
  return {tone_of(sums[0], sums[1]), tone_of(sums[1], sums[0])};
}

}  // namespace

template <>
FillBand stereo_costs<this_isa>(HostContext& host, ImageView<const uchar> left, ImageView<const uchar> right,
                                StereoCost cost, int levels) {
  const Size size = left.size;
  const bool correlates = cost.kind == ncc_cost;
  const int last = size.width - 1 + cost.radius, stride = last + cost.radius + levels + byte_lanes;
  const std::int64_t partners = std::int64_t{stride} * size.height;
  PairSignatures pair{.left = {host.scratch<int>(size.area()).data(), size},
                      .left_slopes_down = {host.scratch<uchar>(size.area()).data(), size},
                      .left_sums = {host.scratch<int>(correlates ? size.area() : 0).data(), size},
                      .left_scales = {host.scratch<float>(correlates ? size.area() : 0).data(), size},
                      .right_sums = {host.scratch<int>(correlates ? partners : 0).data(), stride, last},
                      .right_scales = {host.scratch<float>(correlates ? partners : 0).data(), stride, last},
                      .cost = cost};
  for (auto& plane : pair.right) plane = {host.scratch<uchar>(partners).data(), stride, last};

  const auto tones = measure_tones(left, right);
  parallel_for(size.height, 16, [&](int begin, int end) {
    RowSignatures row;
    for (int y = begin; y < end; ++y) {
      row.compute(left, y, cost, tones[0]);
      std::copy_n(row.slopes_down.begin(), size.width, pair.left_slopes_down.row(y));
      std::copy_n(row.signatures.begin(), size.width, pair.left.row(y));
      if (correlates) {
        std::copy_n(row.sums.begin(), size.width, pair.left_sums.row(y));
        std::copy_n(row.scales.begin(), size.width, pair.left_scales.row(y));
      }
      row.compute(right, y, cost, tones[1]);
      uchar* slope_down = pair.right[4].of(last, y);
      uchar *low = pair.right[0].of(last, y), *high = pair.right[1].of(last, y);
      uchar *grey = pair.right[2].of(last, y), *gradient = pair.right[3].of(last, y);
      for (int i = 0, first = last - cost.first_disparity, last_x = size.width - 1, count = stride; i < count;
           ++i) {
        const int x = clamp(first - i, 0, last_x), signature = row.signatures[x];
        low[i] = signature;
        high[i] = signature >> 8;
        grey[i] = signature >> 16;
        gradient[i] = signature >> 24;
        slope_down[i] = row.slopes_down[x];
        if (correlates) {
          pair.right_sums.of(last, y)[i] = row.sums[x];
          pair.right_scales.of(last, y)[i] = row.scales[x];
        }
      }
    }
  });
  const auto sum = correlates                 ? sum_windows<Products>
                   : cost.kind == sad_cost    ? sum_windows<ByteTerms<sad_cost>>
                   : cost.kind == census_cost ? sum_windows<ByteTerms<census_cost>>
                                              : sum_windows<ByteTerms<gradient_cost>>;
  return [pair, sum](Band band, int run, uchar* costs) { sum(pair, band, run, costs); };
}

}  // namespace marey::host
