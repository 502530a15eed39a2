// The steps of a convolutional network. Lanes run across channels.
#include <atomic>

#include "host_tasks/keypoint_networks.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// A tile of the matrix product is this many pixels by up to three vectors, which fills the registers.
constexpr int tile_pixels = lanes == 16 ? 8 : 4;

/// Rows of a small map are multiplied together, up to this many pixels, so that its weights are read once.
constexpr int block_pixels = 64;

/// A map of more floats than this would leave the second-level cache between two steps.
constexpr int cached_floats = 64 << 10;

MATH real load_halves(const std::uint16_t* from) {
#if MAREY_LANES == 16
  return _mm512_maskz_cvtph_ps(0xffff, load_as<__m256i>(from));
#elif MAREY_LANES == 8
  return _mm256_cvtph_ps(load_as<__m128i>(from));
#else
  // Move the exponent's bias from 15 to 127. A subnormal number gets a leading one, which is taken off again.
  const word bits{from[0], from[1], from[2], from[3]};
  const word size = ((bits & 0x7fffU) << 13) + (112U << 23);
  const real subnormal = real_of_bits(size + (1U << 23)) - 0x1p-14F;
  return real_of_bits(bits_of((bits & 0x7c00U) == 0 ? subnormal : real_of_bits(size)) | (bits & 0x8000U)
                                                                                            << 16);
#endif
}

MATH void store_first(float* to, real values, int count) {
  if (count >= lanes) return store(to, values);
#if MAREY_LANES == 16
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << count) - 1), values);
#else
  for (int lane = 0; lane < count; ++lane) to[lane] = values[lane];
#endif
}

/// Leaves alone what lies beyond `count`, which another thread may be writing.
MATH real load_first(const float* from, int count) {
  if (count >= lanes) return load(from);
#if MAREY_LANES == 16
  return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from);
#else
  return real{from[0], from[1], from[2], from[3]};  // Channels come in fours.
#endif
}

MATH real relu6_if(int applies, real value) { return applies != 0 ? clamp(value, 0.0f, 6.0f) : value; }

constexpr int weight_pitch(int channels) { return pieces(channels, weight_row_unit) * weight_row_unit; }

/// A map in memory. Of a map that is only passed on, the last few rows are kept in a ring.
struct MapRows {
  float* data;
  std::ptrdiff_t pitch;
  int kept;

  [[nodiscard]] float* row(int y) const { return data + y % kept * pitch; }
};

/// A type of its own, so that a ring does not share a thread's scratch memory with gathered values.
struct RingVector {
  real values;
};

MapRows whole_map(const float* memory, const FeatureMap& map) {
  return {const_cast<float*>(memory) + map.offset, std::ptrdiff_t{map.width} * map.channels, map.height};
}

/// `Pixels` adjacent outputs of one vector of channels. `rows` are null where they lie outside the map.
template <int Window, int Stride, int Pixels, bool IsAtEdge>
MATH void filter_tile(const NetworkStep& step, const float* const* rows, const std::uint16_t* weights, int x,
                      int channel, float* out) {
  const int channels = step.depth, pitch = weight_pitch(channels), left = x * Stride - step.padding;
  real sums[Pixels];
  UNROLL for (int pixel = 0; pixel < Pixels; ++pixel) sums[pixel] = load_halves(weights + channel);
  for (int row = 0; row < Window; ++row) {
    if (rows[row] == nullptr) continue;
    real taps[Window];
    UNROLL for (int tap = 0; tap < Window; ++tap) {
      taps[tap] = load_halves(weights + (1 + row * Window + tap) * pitch + channel);
    }
    UNROLL for (int column = 0; column < (Pixels - 1) * Stride + Window; ++column) {
      if (IsAtEdge && static_cast<uint>(left + column) >= static_cast<uint>(step.in.width)) continue;
      const real value = load(rows[row] + std::ptrdiff_t{left + column} * channels + channel);
      UNROLL for (int tap = column % Stride; tap < Window; tap += Stride) {
        if (column >= tap && column - tap < Pixels * Stride)
          sums[(column - tap) / Stride] += taps[tap] * value;
      }
    }
  }
  const int count = IsAtEdge ? min(Pixels, step.out.width - x) : Pixels;
  const int has_relu = step.activations & relu_after_gather;
  UNROLL for (int pixel = 0; pixel < Pixels; ++pixel) {
    if (pixel < count)
      store_first(out + (x + pixel) * channels + channel, relu6_if(has_relu, sums[pixel]),
                  channels - channel);
  }
}

template <int Window, int Stride>
void filter_row(const NetworkStep step, const std::uint16_t* weights, MapRows in, int y, float* out) {
  constexpr int pixels = 8;
  const float* rows[Window];
  for (int row = 0; row < Window; ++row) {
    const int source = y * Stride - step.padding + row;
    rows[row] = source >= 0 && source < step.in.height ? in.row(source) : nullptr;
  }
  for (int x = 0; x < step.out.width; x += pixels) {
    const int left = x * Stride - step.padding;
    const bool is_inside =
        left >= 0 && left + (pixels - 1) * Stride + Window <= step.in.width && x + pixels <= step.out.width;
    for (int channel = 0; channel < step.depth; channel += lanes) {
      if (is_inside) {
        filter_tile<Window, Stride, pixels, false>(step, rows, weights, x, channel, out);
      } else {
        filter_tile<Window, Stride, pixels, true>(step, rows, weights, x, channel, out);
      }
    }
  }
}

/// `out` has room for a vector beyond its end.
void window_row(const NetworkStep step, MapRows in, int y, float* out) {
  const int channels = step.in.channels, run = step.window * channels;
  for (int x = 0; x < step.out.width; ++x) {
    const int left = x * step.stride - step.padding;
    for (int row = 0; row < step.window; ++row, out += run) {
      const int source = y * step.stride - step.padding + row;
      const bool has_row = source >= 0 && source < step.in.height;
      const float* from = in.data + source * in.pitch;
      if (has_row && left >= 0 && left + step.window <= step.in.width) {
        for (int i = 0; i < run; i += lanes) store(out + i, load_first(from + left * channels + i, run - i));
        continue;
      }
      for (int i = 0; i < run; ++i) {
        const int at = left * channels + i;
        out[i] = has_row && at >= 0 && at < in.pitch ? from[at] : 0;
      }
    }
  }
}

/// Writes `combine(x, channel)` for each vector of a row.
template <class Combine>
MATH void fill_row(const NetworkStep& step, float* out, const Combine& combine) {
  for (int x = 0; x < step.out.width; ++x) {
    for (int channel = 0; channel < step.depth; channel += lanes)
      store_first(out + x * step.depth + channel, combine(x, channel), step.depth - channel);
  }
}

void gather_row(const NetworkStep step, const std::uint16_t* weights, MapRows in, int y, float* out) {
  const int channels = step.in.channels;
  const auto at = [channels](const float* row, int x, int channel) {
    return load(row + x * channels + channel);
  };
  if (step.gather == gather_depthwise) {
    constexpr std::array filters{filter_row<3, 1>, filter_row<3, 2>, filter_row<5, 1>, filter_row<5, 2>};
    filters[step.window - 4 + step.stride](step, weights + step.filter, in, y, out);
  } else if (step.gather == gather_window) {
    window_row(step, in, y, out);
  } else if (step.gather == gather_maximum) {
    const float *upper = in.row(2 * y), *lower = in.row(2 * y + 1);
    fill_row(step, out, [&](int x, int c) {
      return fmax(fmax(at(upper, 2 * x, c), at(upper, 2 * x + 1, c)),
                  fmax(at(lower, 2 * x, c), at(lower, 2 * x + 1, c)));
    });
  } else if (step.gather == gather_enlarged) {
    const float *own_row = in.row(y / 2),
                *other_row = in.row(clamp(y / 2 + y % 2 * 2 - 1, 0, step.in.height - 1));
    fill_row(step, out, [&](int x, int c) {
      const int far_x = clamp(x / 2 + x % 2 * 2 - 1, 0, step.in.width - 1);
      return 0.5625F * at(own_row, x / 2, c) + 0.0625F * at(other_row, far_x, c) +
             0.1875F * (at(own_row, far_x, c) + at(other_row, x / 2, c));
    });
  } else if (step.gather == gather_unfolded) {
    const float* row = in.row(y / 2);
    fill_row(step, out, [&](int x, int c) { return at(row, x / 2, (y % 2 * 2 + x % 2) * step.depth + c); });
  } else {
    std::copy_n(in.row(y), in.pitch, out);
  }
}

/// Consecutive pixels on their way through a step's last stages.
struct PixelBlock {
  const float* gathered;
  const float* residual;  ///< Or null.
  float* out;
  int count;
};

template <int Pixels, int Vectors>
MATH void product_tile(const NetworkStep& step, const std::uint16_t* matrix, const PixelBlock& batch,
                       int first, int channel) {
  const std::ptrdiff_t depth = step.depth, channels = step.out.channels,
                       pitch = weight_pitch(step.out.channels);
  const float* gathered = batch.gathered + first * depth;
  matrix += channel;
  real sums[Pixels][Vectors];
  UNROLL for (int i = 0; i < Pixels * Vectors; ++i) {
    sums[i / Vectors][i % Vectors] = load_halves(matrix + i % Vectors * lanes);
  }
  for (int k = 0; k < depth; ++k) {
    matrix += pitch;
    real weights[Vectors];
    UNROLL for (int v = 0; v < Vectors; ++v) weights[v] = load_halves(matrix + v * lanes);
    UNROLL for (int pixel = 0; pixel < Pixels; ++pixel) {
      const real value = splat(gathered[pixel * depth + k]);
      UNROLL for (int v = 0; v < Vectors; ++v) sums[pixel][v] += value * weights[v];
    }
  }
  const int activations = step.activations;
  UNROLL for (int i = 0; i < Pixels * Vectors; ++i) {
    const int own = channel + i % Vectors * lanes;
    const int count = i % Vectors + 1 < Vectors ? lanes : static_cast<int>(channels) - own;
    const std::ptrdiff_t at = (first + i / Vectors) * channels + own;
    real value = relu6_if(activations & relu_after_product, sums[i / Vectors][i % Vectors]);
    if (batch.residual != nullptr)
      value = relu6_if(activations & relu_after_residual, value + load_first(batch.residual + at, count));
    store_first(batch.out + at, value, count);
  }
}

template <int Vectors>
void product_columns(const NetworkStep step, const std::uint16_t* matrix, const PixelBlock batch,
                     int channel) {
  int first = 0;
  for (; first + tile_pixels <= batch.count; first += tile_pixels)
    product_tile<tile_pixels, Vectors>(step, matrix, batch, first, channel);
  for (; tile_pixels > 4 && first + 4 <= batch.count; first += 4)
    product_tile<4, Vectors>(step, matrix, batch, first, channel);
  for (; first < batch.count; ++first) product_tile<1, Vectors>(step, matrix, batch, first, channel);
}

void multiply_block(const NetworkStep& step, const std::uint16_t* matrix, const PixelBlock& batch) {
  constexpr std::array products{product_columns<1>, product_columns<2>, product_columns<3>};
  for (int channel = 0; channel < step.out.channels;) {
    const int left = pieces(step.out.channels - channel, lanes), vectors = left == 4 ? 2 : min(left, 3);
    products[vectors - 1](step, matrix, batch, channel);
    channel += vectors * lanes;
  }
}

void add_residual(const NetworkStep& step, const PixelBlock& batch) {
  const int count = batch.count * step.out.channels;
  for (int i = 0; i < count; i += lanes) {
    const real sum = load_first(batch.out + i, count - i) + load_first(batch.residual + i, count - i);
    store_first(batch.out + i, relu6_if(step.activations & relu_after_residual, sum), count - i);
  }
}

/// Runs the steps on one image.
class ImageRun {
 public:
  ImageRun(const std::uint16_t* weights, const float* input, float* memory, float* output, int bands)
      : weights_(weights), input_(input), memory_(memory), output_(output), bands_(bands) {}

  void run(std::span<const FusedStep> steps) const {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const FeatureMap& map = steps[i].step.out;
      const bool streams = steps[i].feeds_next != 0 && steps[i + 1].step.gather == gather_depthwise &&
                           map.width * map.height * map.channels > cached_floats;
      const FusedStep* feeder = streams ? &steps[i++] : nullptr;
      const FusedStep& own = steps[i];
      const auto band = [&](int begin, int end) {
        if (feeder != nullptr) return stream(*feeder, own, {begin, end});
        compute(own.step, input_of(own), output_of(own), {begin, end});
      };
      const int height = own.step.out.height;
      if (bands_ == 1) {
        band(0, height);
      } else {
        parallel_for(height, pieces(height, bands_), band);
      }
    }
  }

 private:
  [[nodiscard]] MapRows input_of(const FusedStep& fused) const {
    return whole_map(fused.reads_input != 0 ? input_ : memory_, fused.step.in);
  }
  [[nodiscard]] MapRows output_of(const FusedStep& fused) const {
    return whole_map(fused.writes_output != 0 ? output_ : memory_, fused.step.out);
  }

  /// Computes each row of the feeder just before the filter needs it, so that it stays in the cache.
  void stream(const FusedStep& feeder, const FusedStep& own, Range rows) const {
    const NetworkStep& step = own.step;
    const int pitch = step.in.width * step.in.channels;
    auto* memory = thread_scratch<RingVector>(step.window * pitch / lanes + 2);
    const MapRows ring{reinterpret_cast<float*>(memory), pitch, step.window};
    int next = max(rows.begin * step.stride - step.padding, 0);
    for (int y = rows.begin; y < rows.end; ++y) {
      for (; next < min(y * step.stride - step.padding + step.window, step.in.height); ++next)
        compute(feeder.step, input_of(feeder), ring, {next, next + 1});
      compute(step, ring, output_of(own), {y, y + 1});
    }
  }

  void compute(const NetworkStep& step, MapRows in, MapRows out, Range rows) const {
    const int width = step.out.width, together = max(block_pixels / width, 1);
    const std::ptrdiff_t row_floats = std::ptrdiff_t{width} * step.depth;
    const bool multiplies = step.matrix >= 0, reads_in_place = multiplies && step.gather == gather_same;
    auto* const scratch =
        reinterpret_cast<float*>(thread_scratch<real>(together * width * step.depth / lanes + 2));
    for (int y = rows.begin; y < rows.end; y += together) {
      const int count = min(together, rows.end - y);
      float* gathered = reads_in_place ? in.row(y) : multiplies ? scratch : out.row(y);
      for (int i = 0; i < count && !reads_in_place; ++i)
        gather_row(step, weights_, in, y + i, gathered + i * row_floats);

      const float* residual = step.residual >= 0 ? memory_ + step.residual + y * out.pitch : nullptr;
      const PixelBlock batch{gathered, residual, out.row(y), count * width};
      if (multiplies) multiply_block(step, weights_ + step.matrix, batch);
      if (!multiplies && residual != nullptr) add_residual(step, batch);
      for (int i = 0; (step.activations & logistic_at_end) != 0 && i < count * out.pitch; ++i)
        batch.out[i] = 1 / (1 + exp(-batch.out[i]));
    }
  }

  const std::uint16_t* weights_;
  const float* input_;
  float* memory_;
  float* output_;
  int bands_;
};

}  // namespace

/// Each thread takes whole images, which needs no waiting between steps. Threads share the images that are
/// left over.
template <>
void run_network<this_isa>(HostContext& host, std::span<const FusedStep> steps, const std::uint16_t* weights,
                           NetworkPitches pitches, Range images, const float* input, float* output) {
  const int threads = detail::thread_count(), shared = images.size() % threads;
  const int workers = min(threads, images.size());
  const auto memory = host.scratch<float>(std::int64_t{workers} * pitches.memory + lanes);
  const auto run = [&](std::ptrdiff_t image, std::ptrdiff_t worker, int bands) {
    ImageRun(weights, input + image * pitches.input, memory.data() + worker * pitches.memory,
             output + image * pitches.output, bands)
        .run(steps);
  };
  std::atomic<int> next = images.begin + shared;
  parallel_for(images.size() > shared ? workers : 0, 1, [&](int worker, int /*end*/) {
    for (int image = next++; image < images.end; image = next++) run(image, worker, 1);
  });
  parallel_for(shared, 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) run(images.begin + i, i, threads / shared);
  });
}

}  // namespace marey::host
