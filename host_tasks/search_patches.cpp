#include "cl_kernels/math/patch_search.h"
#include "host_tasks/flow.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// A square of pixels with a margin of one, read a vector at a time in row order. If it crosses the image's
/// border, it is copied with the border replicated.
template <int Side>
class Square {
 public:
  static constexpr int vectors = Side * Side / lanes;

  MATH Square(ImageView<const uchar> image, int x, int y) {
    const auto [width, height] = image.size;
    if (x >= 1 && y >= 1 && x + Side < width && y + Side < height) {
      first_ = &image(x, y);
      stride_ = image.stride;
    } else {
      copy(image, x, y);
    }
  }
  Square(const Square&) = delete;
  Square& operator=(const Square&) = delete;

  [[nodiscard]] MATH real at(int vector, int dx = 0, int dy = 0) const {
    const uchar* from = first_ + (vector * lanes / Side + dy) * stride_ + vector * lanes % Side + dx;
    if constexpr (lanes <= Side) {
      return load(from);
    } else {
      using Row = std::conditional_t<Side == 8, long long, int>;
      typedef Row Rows __attribute__((vector_size(16)));  // NOLINT(modernize-use-using): GCC needs a typedef.
      Rows rows{};
      UNROLL for (int row = 0; row < lanes / Side; ++row) rows[row] = load_as<Row>(from + row * stride_);
      return load(reinterpret_cast<const uchar*>(&rows));
    }
  }

  [[nodiscard]] MATH real between(int vector, float right, float down) const {
    return blend(blend(at(vector), at(vector, 1, 0), splat(right)),
                 blend(at(vector, 0, 1), at(vector, 1, 1), splat(right)), splat(down));
  }

 private:
  void copy(ImageView<const uchar> image, int x, int y) {
    for (int row = 0; row < Side + 2; ++row) {
      const uchar* from = image.row(clamp(y - 1 + row, 0, image.size.height - 1));
      for (int i = 0; i < Side + 2; ++i) copy_[row][i] = from[clamp(x - 1 + i, 0, image.size.width - 1)];
    }
    first_ = &copy_[0][0] + Side + 3;
    stride_ = Side + 2;
  }

  const uchar* first_;
  std::ptrdiff_t stride_;
  uchar copy_[Side + 2][Side + 2];
};

class Patch {
 public:
  Patch(ImagePair images, int x, int y) : second_(images.second), x_(x), y_(y) {
    const Pixels own(images.first, x, y);
    real sums[5] = {};
    UNROLL for (int i = 0; i < Pixels::vectors; ++i) {
      const real gx = 0.5f * (own.at(i, 1, 0) - own.at(i, -1, 0)),
                 gy = 0.5f * (own.at(i, 0, 1) - own.at(i, 0, -1));
      values_[i] = own.at(i);
      gx_[i] = gx;
      gy_[i] = gy;
      sums[0] += gx;
      sums[1] += gy;
      sums[2] += gx * gx;
      sums[3] += gx * gy;
      sums[4] += gy * gy;
    }
    float moments[5];
    UNROLL for (int i = 0; i < 5; ++i) moments[i] = sum_of_lanes(sums[i]);
    texture_ = patch_texture(moments);
  }

  [[nodiscard]] PatchMatch compare(FlowVector flow) const {
    const SplitShift u = split_shift(flow.u), v = split_shift(flow.v);
    const Pixels other(second_, x_ + u.pixels, y_ + v.pixels);
    real sum{}, squares{}, along_x{}, along_y{};
    UNROLL for (int i = 0; i < Pixels::vectors; ++i) {
      const real d = other.between(i, u.fraction, v.fraction) - values_[i];
      sum += d;
      squares += d * d;
      along_x += d * gx_[i];
      along_y += d * gy_[i];
    }
    const float sums[4] = {sum_of_lanes(sum), sum_of_lanes(squares), sum_of_lanes(along_x),
                           sum_of_lanes(along_y)};
    return patch_match(texture_, flow, sums);
  }

 private:
  using Pixels = Square<patch_side>;

  real values_[Pixels::vectors], gx_[Pixels::vectors], gy_[Pixels::vectors];
  ImageView<const uchar> second_;
  int x_, y_;
  PatchTexture texture_;
};

PatchFlow search_patch(ImagePair images, int level, Field coarser, Field earlier, PatchSearch search, int x,
                       int y) {
  const auto candidate = [&](int number) {
    return candidate_flow(number, coarser.data, coarser.layout, earlier.data, earlier.layout, level, x, y);
  };
  const Patch patch(images, x, y);
  PatchMatch best = patch.compare(candidate(0));
  if (is_out_of_image(best.flow, x, y, images.first.size.width, images.first.size.height) != 0)
    return best.flow;
  for (int number = 1; number < search.candidates; ++number) {
    const FlowVector start = candidate(number);
    if (is_worth_trying(best.flow, start) == 0) continue;
    if (const PatchMatch match = patch.compare(start); is_better_start(match.flow, best.flow) != 0)
      best = match;
  }
  for (int i = 0; i < search.iterations && has_converged(best) == 0; ++i) {
    const PatchMatch match = patch.compare(best.next);
    if (match.flow.cost >= best.flow.cost) break;
    best = match;
  }
  return best.flow;
}

void densify_cell(ImagePair images, ImageView<const PatchFlow> patches, int column, int row,
                  FieldView<float> field) {
  using Cell = Square<patch_step>;
  const int x = column * patch_step, y = row * patch_step;
  const Cell own(images.first, x, y);
  FlowVotes votes[Cell::vectors] = {};
  UNROLL for (int i = 0; i < 4; ++i) {
    const PatchFlow patch =
        patches(patch_over(column, i % 2, patches.size.width), patch_over(row, i / 2, patches.size.height));
    const SplitShift u = split_shift(patch.u), v = split_shift(patch.v);
    const Cell other(images.second, x + u.pixels, y + v.pixels);
    UNROLL for (int k = 0; k < Cell::vectors; ++k) {
      votes[k] = with_vote(votes[k], patch, other.between(k, u.fraction, v.fraction) - own.at(k));
    }
  }
  float flow[2][patch_step * patch_step];
  UNROLL for (int k = 0; k < Cell::vectors; ++k) {
    store(flow[0] + k * lanes, votes[k].u / votes[k].weight);
    store(flow[1] + k * lanes, votes[k].v / votes[k].weight);
  }
  for (int i = 0; i < min(patch_step, field.layout.height - y); ++i) {
    for (const int plane : {0, 1})
      std::memcpy(field.row(plane, y + i) + x, flow[plane] + i * patch_step, sizeof(float) * patch_step);
  }
}

}  // namespace

template <>
void search_patches<this_isa>(ImagePair images, int level, Field coarser, Field earlier, PatchSearch search,
                              ImageView<PatchFlow> patches) {
  const Size size = images.first.size;
  parallel_for(patches.size.height, 2, [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      for (int column = 0; column < patches.size.width; ++column) {
        patches(column, row) = search_patch(images, level, coarser, earlier, search,
                                            patch_origin(column, size.width), patch_origin(row, size.height));
      }
    }
  });
}

template <>
void densify<this_isa>(ImagePair images, ImageView<const PatchFlow> patches, FieldView<float> field) {
  parallel_for(pieces(field.layout.height, patch_step), 4, [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      for (int column = 0; column * patch_step < field.layout.width; ++column)
        densify_cell(images, patches, column, row, field);
    }
  });
}

}  // namespace marey::host
