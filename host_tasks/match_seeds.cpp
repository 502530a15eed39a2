#include "cl_kernels/math/match_seeds.h"

#include <climits>

#include "host_tasks/row_ring.hpp"
#include "host_tasks/seeds.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Streams down a band of one image, with the last few rows of its gradients.
class FeatureRows {
 public:
  explicit FeatureRows(ImageView<const uchar> image)
      : image_(image), greys_(1, 3, padded(image.size.width)), ring_(3, 5, padded(image.size.width)) {}

  void add_row(int y) const {
    const auto [width, height] = image_.size;
    for (int j = 0; j < 3; ++j) {
      const uchar* from = image_.row(clamp(clamp(y, 0, height - 1) + j - 1, 0, height - 1));
      float* to = greys_.row(0, j);
      for (int x = 0; x < width; x += lanes) store(to + x, load(from + x));
      repeat_ends(to);
    }
    const float* const greys[3] = {greys_.row(0, 0), greys_.row(0, 1), greys_.row(0, 2)};
    float *gx = ring_.row(0, y), *gy = ring_.row(1, y), *energy = ring_.row(2, y);
    for (int x = 0; x < width; x += lanes) {
      real around[9];
      UNROLL for (int k = 0; k < 9; ++k) around[k] = load(greys[k / 3] + x + k % 3 - 1);
      store(gx + x, sobel_slope(around, 0));
      store(gy + x, sobel_slope(around, 1));
    }
    repeat_ends(gx);
    repeat_ends(gy);
    for (int x = 0; x < width; x += lanes) {
      real sum{};
      UNROLL for (int k = -2; k <= 2; ++k) sum += fabs(load(gx + x + k)) + fabs(load(gy + x + k));
      store(energy + x, sum);
    }
  }

  /// Once the rows to `y + 2` are added.
  void describe(int y, int* features) const {
    const float* rows[3][5];
    for (int i = 0; i < 15; ++i) rows[i / 5][i % 5] = ring_.row(i / 5, y - 2 + i % 5);
    for (int x = 0, width = image_.size.width; x < width; x += lanes) {
      real gx[9], gy[9], energy{};
      UNROLL for (int k = 0; k < 9; ++k) {
        gx[k] = load(rows[0][1 + k / 3] + x + k % 3 - 1);
        gy[k] = load(rows[1][1 + k / 3] + x + k % 3 - 1);
      }
      UNROLL for (int k = 0; k < 5; ++k) energy += load(rows[2][k] + x);
      store_lanes(features + x, pixel_feature(gx, gy, energy), width - x);
    }
  }

 private:
  void repeat_ends(float* row) const {
    const int width = image_.size.width;
    row[-2] = row[-1] = row[0];
    row[width] = row[width + 1] = row[width - 1];
  }

  ImageView<const uchar> image_;
  RowRing<FeatureRows, 0> greys_;
  RowRing<FeatureRows, 1> ring_;
};

/// Neighbouring places lie in the lanes.
SeedMatch scan_seed(ImageView<const int> own, ImageView<const int> other, SeedGrid grid, ScanReach reach,
                    int x, int y) {
  word patch[16];
  std::ptrdiff_t offsets[16];
  UNROLL for (int i = 0; i < 16; ++i) {
    offsets[i] = tight_offset(i / 4) * own.stride + tight_offset(i % 4);
    patch[i] = static_cast<uint>((&own(x, y))[offsets[i]]) - word{};
  }
  const int end = min(x + reach.x + 1, grid.width);
  const whole none = INT_MAX - whole{};
  whole lowest = none;
  for (int row = max(y - reach.y, 0); row < min(y + reach.y + 1, grid.height); ++row) {
    for (int column = max(x - reach.x, 0); column < end; column += lanes) {
      word halves[2] = {};
      UNROLL for (int i = 0; i < 16; ++i) halves[i / 8] =
          with_differences(halves[i / 8], patch[i], load_as<word>(&other(column, row) + offsets[i]));
      const whole columns = lane_indices(column);
      const whole key = place_key(total_of(halves[0]) + total_of(halves[1]), columns - x, row - y, reach);
      lowest = ((columns < end) & (key < lowest)) ? key : lowest;
    }
  }
  int key = INT_MAX;
  for (int lane = 0; lane < lanes; ++lane) key = min(key, lowest[lane]);
  return match_of_key(key, reach);
}

}  // namespace

template <>
void describe_pixels<this_isa>(ImagePair images, ImageView<int> features) {
  const int width = images.first.size.width, height = images.first.size.height;
  parallel_bands(height, 16, [&](int begin, int end) {
    for (const int frame : {0, 1}) {
      const FeatureRows rows(frame == 0 ? images.first : images.second);
      for (int y = begin - 2; y < end + 2; ++y) {
        rows.add_row(y);
        if (y < begin + 2) continue;
        int* const first = features.data + feature_origin(width, height, frame) + (y - 2) * features.stride;
        rows.describe(y - 2, first);
        std::fill_n(first - feature_margin, int{feature_margin}, first[0]);
        std::fill_n(first + width, int{feature_margin}, first[width - 1]);
        for (int row = y == 2 ? -feature_margin : 0; row <= (y == height + 1 ? feature_margin : 0); ++row) {
          if (row != 0)
            std::copy_n(first - feature_margin, features.stride,
                        first - feature_margin + row * features.stride);
        }
      }
    }
  });
}

template <>
void scan_seeds<this_isa>(const int* features, SeedGrid grid, ScanReach reach, ImageView<SeedMatch> matches) {
  const auto framed = [=](int frame) {
    return ImageView<const int>{features + feature_origin(grid.width, grid.height, frame),
                                {grid.width, grid.height},
                                feature_pitch(grid.width)};
  };
  parallel_for(2 * grid.rows, 1, [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      const int frame = row / grid.rows;
      for (int column = 0; column < grid.columns; ++column) {
        matches(column, row) = scan_seed(framed(frame), framed(1 - frame), grid, reach, column * grid.spacing,
                                         row % grid.rows * grid.spacing);
      }
    }
  });
}

template <>
void search_seeds<this_isa>(const int* features, SeedGrid grid, const SeedMatch* earlier_matches,
                            const AffineModel* earlier_models, SeedGrid earlier_grid, Field hint,
                            ImageView<SeedMatch> matches) {
  parallel_for(2 * grid.rows, 2, [=](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      for (int column = 0, y = row % grid.rows * grid.spacing; column < grid.columns; ++column) {
        const int x = column * grid.spacing;
        matches(column, row) = search_seed(features, grid, row / grid.rows, x, y,
                                           {earlier_matches, earlier_models, earlier_grid},
                                           nearest_flow(hint.data, hint.layout, grid.level, x, y));
      }
    }
  });
}

template <>
void expand_seeds<this_isa>(const AffineModel* models, SeedGrid grid, FieldView<float> field) {
  parallel_for(grid.height, 16, [=](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      float *u = field.row(0, y), *v = field.row(1, y);
      for (int x = 0; x < grid.width; ++x) {
        const FlowVector flow = flow_of_seeds(models, grid, x, y);
        u[x] = flow.u;
        v[x] = flow.v;
      }
    }
  });
}

}  // namespace marey::host
