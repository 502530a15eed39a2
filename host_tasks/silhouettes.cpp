#include <algorithm>

#include "cl_kernels/math/foreground.h"
#include "host_tasks/simd.hpp"
#include "host_tasks/studio.hpp"

namespace marey::host {

using namespace math;

namespace {

using Histogram = std::array<int, exposure_bins>;

int median_bin(const Histogram& histogram) {
  int bin = 0;
  for (int running = histogram[0]; 2 * running < exposure_samples;) running += histogram[++bin];
  return bin;
}

/// A run of one image's pixels, compared with the background, with the neighbours that trimming needs.
class ComparedRun {
 public:
  ComparedRun(const uchar* colour, const uchar* backgrounds, ImagePlace image, Exposure exposure, int first,
              int end)
      : image_(image) {
    const int margin = padded(trim_radius * (image.width + 1)) + 16;
    const int length = padded(end - first) + 2 * margin;
    values_ = thread_scratch<uchar>(2 * length);
    contrasts_ = values_ + length;
    origin_ = first - margin;
    std::fill_n(values_, 2 * length, 0);
    const int last = min(origin_ + length, image.offset + image.width * image.height);
    const auto change_at = [&](std::ptrdiff_t at) {
      return pixel_change(load_triples(colour + 3 * at), load_as<whole>(backgrounds + 4 * at), exposure);
    };

    // The vectors that need a closer look are listed first, since a branch on each is often mispredicted.
    std::array<int, 128> listed;
    for (int at = max(origin_, image.offset); at < last;) {
      std::size_t count = 0;
      for (const int stop = min(at + int{listed.size()} * lanes, last); at < stop; at += lanes) {
        listed[count] = at;
        count += true_lanes(may_be_foreground(change_at(at), exposure)) != 0 ? 1 : 0;
      }
      for (const int own : std::span(listed).first(count)) {
        const PixelChange change = change_at(own);
        const whole may_be = may_be_foreground(change, exposure);
        store_bytes(values_ + (own - origin_), foreground_of(change, exposure) & may_be, lanes);
        store_bytes(contrasts_ + (own - origin_), contrast_of(change) & may_be, lanes);
      }
    }
  }

  [[nodiscard]] whole trimmed(int at) const {
    using Bytes = uchar __attribute__((vector_size(16)));
    const uchar *value = values_ + (at - origin_), *contrast = contrasts_ + (at - origin_);
    if (true_lanes(load(value) > 0.0F) == 0) return whole{};
    Bytes min_value = load_as<Bytes>(value), max_contrast{};
    for (int y = -trim_radius; y <= trim_radius; ++y) {
      UNROLL for (int x = -trim_radius; x <= trim_radius; ++x) {
        const int step = y * image_.width + x;
        const auto values = load_as<Bytes>(value + step), contrasts = load_as<Bytes>(contrast + step);
        min_value = values < min_value ? values : min_value;
        max_contrast = contrasts > max_contrast ? contrasts : max_contrast;
      }
    }
    const auto widened = [](const Bytes& bytes) { return load(reinterpret_cast<const uchar*>(&bytes)); };
    const whole inner = trimmed_value(load(value), load(contrast), widened(min_value), widened(max_contrast));
    return has_neighbours(image_, lane_indices(at)) ? inner : to_whole(load(value));
  }

 private:
  ImagePlace image_;
  int origin_ = 0;
  uchar* values_ = nullptr;
  uchar* contrasts_ = nullptr;
};

}  // namespace

template <>
void measure_exposure<this_isa>(const uchar* colour, const uchar* backgrounds,
                                std::span<const ImagePlace> images, Exposure* exposures) {
  parallel_for(static_cast<int>(images.size()), 1, [&](int begin, int end) {
    for (int view = begin; view < end; ++view) {
      // Fetched in a loop of their own, so that the cache misses overlap.
      uint now[exposure_samples], stored[exposure_samples];
      for (int i = 0; i < exposure_samples; ++i) {
        const std::ptrdiff_t at = exposure_sample(images[view], i);
        now[i] = load_as<uint>(colour + 3 * at);
        stored[i] = load_as<uint>(backgrounds + 4 * at);
      }
      const auto channel = [](uint pixel, int c) { return static_cast<int>(pixel >> 8 * c & 255); };

      Exposure& exposure = exposures[view];
      int noise_bins[exposure_samples] = {};
      for (int c = 0; c < 3; ++c) {
        Histogram gains{};
        for (int i = 0; i < exposure_samples; ++i)
          ++gains[gain_bin(channel(now[i], c), channel(stored[i], c))];
        const float gain = exposure.gain[c] = gain_of_bin(median_bin(gains));
        for (int i = 0; i < exposure_samples; ++i)
          noise_bins[i] = max(noise_bins[i], noise_bin(channel(now[i], c), channel(stored[i], c), gain));
      }
      Histogram noises{};
      for (const int bin : noise_bins) ++noises[bin];
      exposure.noise = noise_of_bin(median_bin(noises));
    }
  });
}

template <>
void silhouettes<this_isa>(const uchar* colour, const uchar* backgrounds, std::span<const ImagePlace> images,
                           const Exposure* exposures, uchar* out) {
  constexpr int shares = 6;
  parallel_for(shares * static_cast<int>(images.size()), 1, [&](int begin, int end) {
    for (int piece = begin; piece < end; ++piece) {
      const ImagePlace image = images[piece / shares];
      const Exposure exposure = exposures[piece / shares];
      const int last = image.offset + image.width * image.height;
      const int each = padded((last - image.offset + shares - 1) / shares);
      const int first = image.offset + piece % shares * each;
      const int stop = min(first + each, last);
      if (first >= stop) continue;
      const ComparedRun run(colour, backgrounds, image, exposure, first, stop);
      for (int at = first; at < stop; at += lanes) store_bytes(out + at, run.trimmed(at), lanes);
    }
  });
  for (const ImagePlace& image : images)
    std::fill(out + image.offset + std::ptrdiff_t{image.width} * image.height, out + image.end, 0);
}

}  // namespace marey::host
