#include "cl_kernels/math/scale_space.h"

#include "host_tasks/features.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

constexpr int level_margin = 16;

void mirror_ends(float* row, int width, int reach) {
  for (int i = 1; i <= reach; ++i) {
    row[-i] = row[i];
    row[width - 1 + i] = row[width - 1 - i];
  }
}

void enlarge_image(ImageView<const uchar> image, bool doubles, Octave octave, float* to) {
  parallel_for(octave.height, 32, [=](int begin, int end) {
    const auto [width, height] = image.size;
    float* row = thread_scratch<float>(octave.pitch + 3 * level_margin) + level_margin;
    for (int y = begin; y < end; ++y) {
      float* out = to + y * octave.pitch;
      if (!doubles) {
        for (int x = 0; x < width; x += lanes) store(out + x, load(image.row(y) + x) * (1.0f / 255));
        continue;
      }
      const uchar *nearer = image.row(y / 2), *farther = image.row(farther_source(y, height));
      for (int x = 0; x < width; x += lanes) store(row + x, quarter_way(load(nearer + x), load(farther + x)));
      row[-1] = row[0];
      row[width] = row[width - 1];
      for (int x = 0; x < width; x += lanes) {
        const real even = quarter_way(load(row + x), load(row + x - 1)) * (1.0f / 255);
        const real odd = quarter_way(load(row + x), load(row + x + 1)) * (1.0f / 255);
        store(out + 2 * x, interleaved<0>(even, odd));
        if (2 * x + lanes < octave.width) store(out + 2 * x + lanes, interleaved<1>(even, odd));
      }
    }
  });
}

void halve_octave(float* space, Octave from, Octave to) {
  parallel_for(to.height, 32, [=](int begin, int end) {
    float* row = thread_scratch<float>(from.pitch + 4 * level_margin) + level_margin;
    for (int y = begin; y < end; ++y) {
      const float* four[4];
      for (int j = 0; j < 4; ++j)
        four[j] =
            space + level_offset(from, octave_layers) + reflected(2 * y - 1 + j, from.height) * from.pitch;
      for (int x = 0; x < from.width; x += lanes) {
        store(row + x, halved(load(four[0] + x), load(four[1] + x), load(four[2] + x), load(four[3] + x),
                              from.height));
      }
      mirror_ends(row, from.width, 2);
      for (int x = 0; x < to.width; x += lanes) {
        const real a = load(row + 2 * x - 1), b = load(row + 2 * x - 1 + lanes);
        const real c = load(row + 2 * x + 1), d = load(row + 2 * x + 1 + lanes);
        store(space + to.offset + y * to.pitch + x,
              halved(even_lanes(a, b), odd_lanes(a, b), even_lanes(c, d), odd_lanes(c, d), from.width));
      }
    }
  });
}

/// Down the columns for several rows at once, which share their loads; then along each of those rows.
template <int Radius>
void blur_level(const float* from, float* to, Octave octave, const Blur& blur) {
  constexpr int together = lanes == 16 ? 8 : 4;
  parallel_for(octave.height, 4 * together, [=](int begin, int end) {
    const int stride = octave.pitch + 2 * level_margin;
    float* rows = thread_scratch<float>(together * stride) + level_margin;
    real weights[Radius + 1];
    for (int i = 0; i <= Radius; ++i) weights[i] = splat(blur.weights[i]);

    for (int top = begin; top < end; top += together) {
      const float* sources[together + 2 * Radius];
      for (int j = 0; j < together + 2 * Radius; ++j)
        sources[j] = from + reflected(top + j - Radius, octave.height) * octave.pitch;
      for (int x = 0; x < octave.width; x += lanes) {
        real sums[together] = {};
        UNROLL for (int j = 0; j < together + 2 * Radius; ++j) {
          const real value = load(sources[j] + x);
          UNROLL for (int y = 0; y < together; ++y) {
            if (const int apart = std::abs(j - Radius - y); apart <= Radius)
              sums[y] += weights[apart] * value;
          }
        }
        UNROLL for (int y = 0; y < together; ++y) store(rows + y * stride + x, sums[y]);
      }
      for (int y = 0; y < min(together, end - top); ++y) {
        float* row = rows + y * stride;
        mirror_ends(row, octave.width, Radius);
        for (int x = 0; x < octave.width; x += lanes) {
          real sum = weights[0] * load(row + x);
          UNROLL for (int i = 1; i <= Radius; ++i) sum +=
              weights[i] * (load(row + x - i) + load(row + x + i));
          store(to + (top + y) * octave.pitch + x, sum);
        }
      }
    }
  });
}

}  // namespace

template <>
void build_scale_space<this_isa>(ImageView<const uchar> image, const OctaveBlurs& blurs,
                                 ScaleSpaceView<float> space) {
  constexpr std::array bodies{blur_level<blur_radii[0]>, blur_level<blur_radii[1]>, blur_level<blur_radii[2]>,
                              blur_level<blur_radii[3]>};
  for (int index = 0; index < octave_count(space.layout); ++index) {
    const Octave octave = octave_of(space.layout, index);
    const auto blur = [&](int from, int to) {
      bodies[std::ranges::find(blur_radii, blurs[to].radius) - blur_radii.begin()](
          space.data + level_offset(octave, from), space.data + level_offset(octave, to), octave, blurs[to]);
    };
    if (index == 0) {
      enlarge_image(image, space.layout.doubling != 0, octave, space.data + level_offset(octave, 1));
      blur(1, 0);
    } else {
      halve_octave(space.data, octave_of(space.layout, index - 1), octave);
    }
    for (int level = 1; level < octave_levels; ++level) blur(level - 1, level);
  }
}

}  // namespace marey::host
