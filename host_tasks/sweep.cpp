#include "cl_kernels/math/sweep.h"

#include "host_tasks/simd.hpp"
#include "host_tasks/volume.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Sweeps one tile through all planes. The tile is small enough for its data to stay in the cache.
template <int Radius>
class SweptTile {
 public:
  static constexpr int span = 80, width = span - 2 * Radius, height = 24;

  SweptTile(const uchar* images, const Camera* cameras, Sweep sweep, Band band, int left, int top)
      : images_(images), cameras_(cameras), sweep_(sweep) {
    for (int y = 0; y < rows; ++y) {
      const int row = clamp(band.top + top + y - Radius, 0, band.height - 1);
      for (int x = 0; x < span; x += lanes) {
        const real columns = clamp(to_real(lane_indices(left + x - Radius)), 0.0f, to_real(band.width - 1));
        rays_[y][x / lanes] = ray_of(cameras, columns, splat(to_real(row)));
        store(&own_[y][x], to_real(gather_byte(images + row * band.width, to_whole(columns))) - 128.0f);
      }
    }
    for_each_window(own_, [&](int x, int y, real sum, real squares, real /*products*/) {
      own_mean_[y][x] = sum * (1 / pixels);
      own_scale_[y][x] = window_scale(sum, squares, pixels);
    });
    for (int view = 1; view < sweep.views; ++view) is_distorted_ |= has_distortion(cameras + view);
  }

  /// Shifts one level's costs into the top byte of each pixel's word.
  void add_level(int level, bool is_absent) {
    const int kept = kept_views(sweep_);
    for (auto& row : best_) {
      for (auto& best : row) std::fill_n(best, kept, splat(-1));
    }
    for (int view = 1; view < sweep_.views && !is_absent; ++view) {
      const Camera camera = cameras_[view];
      const real inverse_depth = splat(sweep_.first + to_real(level) * sweep_.step);
      for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < span; x += lanes) {
          store(&warped_[y][x],
                sample_along_ray(&camera, is_distorted_, images_,
                                 camera_direction(&camera, rays_[y][x / lanes]), inverse_depth));
        }
      }
      for_each_window(warped_, [&](int x, int y, real sum, real squares, real products) {
        keep_if_better(best_[y][x], kept,
                       window_correlation(sum, squares, products, own_mean_[y][x], own_scale_[y][x], pixels));
      });
    }
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < vectors; ++x) {
        const whole cost = is_absent ? +absent_cost - whole{} : sweep_cost(best_[y][x], kept);
        words_[y][x] = words_[y][x] >> 8 | word(cost) << 24;
      }
    }
  }

  [[nodiscard]] uint last_four_costs(int x, int y) const { return words_[y][x / lanes][x % lanes]; }

 private:
  static constexpr int side = 2 * Radius + 1, rows = height + 2 * Radius,
                       vectors = (width + lanes - 1) / lanes;
  static constexpr float pixels = side * side;
  using Samples = float[rows + 1][span];

  template <class Use>
  void for_each_window(const Samples& samples, const Use& use) const {
    for (int x = 0; x < vectors; ++x) {
      real sums[rows][3];
      for (int y = 0; y < rows; ++y) {
        real sum{}, squares{}, products{};
        UNROLL for (int i = 0; i < side; ++i) {
          const real seen = load(samples[y] + x * lanes + i);
          sum += seen;
          squares += seen * seen;
          products += seen * load(own_[y] + x * lanes + i);
        }
        sums[y][0] = sum;
        sums[y][1] = squares;
        sums[y][2] = products;
        if (y < 2 * Radius) continue;
        UNROLL for (int j = 1; j < side; ++j) {
          sum += sums[y - j][0];
          squares += sums[y - j][1];
          products += sums[y - j][2];
        }
        use(x, y - 2 * Radius, sum, squares, products);
      }
    }
  }

  const uchar* images_;
  const Camera* cameras_;
  Sweep sweep_;
  int is_distorted_ = 0;
  Vec3 rays_[rows][span / lanes];
  alignas(64) Samples own_{}, warped_{};
  real own_mean_[height][vectors], own_scale_[height][vectors];
  real best_[height][vectors][8];
  word words_[height][vectors] = {};
};

template <int Radius>
void sweep_band(const uchar* images, const Camera* cameras, Sweep sweep, Band band, int run, uchar* costs) {
  using Tile = SweptTile<Radius>;
  const int across = pieces(band.width, Tile::width);
  parallel_for(across * pieces(band.rows, Tile::height), 1, [&](int begin, int end) {
    for (int index = begin; index < end; ++index) {
      const int left = index % across * Tile::width, top = index / across * Tile::height;
      const auto tile = std::make_unique<Tile>(images, cameras, sweep, band, left, top);
      for (int level = 0; level < run; ++level) {
        tile->add_level(level, level >= band.levels);
        for (int y = 0; y < min(Tile::height, band.rows - top) && level % 4 == 3; ++y) {
          uchar* row = costs + (std::ptrdiff_t{top + y} * band.width + left) * run + level - 3;
          for (int x = 0; x < min(Tile::width, band.width - left); ++x) {
            const uint four = tile->last_four_costs(x, y);
            std::memcpy(row + x * run, &four, sizeof four);
          }
        }
      }
    }
  });
}

}  // namespace

template <>
FillBand sweep_costs<this_isa>(const uchar* images, const Camera* cameras, Sweep sweep, int radius) {
  constexpr std::array bodies{sweep_band<1>, sweep_band<2>, sweep_band<3>, sweep_band<max_sweep_radius>};
  return
      [=](Band band, int run, uchar* costs) { bodies[radius - 1](images, cameras, sweep, band, run, costs); };
}

}  // namespace marey::host
