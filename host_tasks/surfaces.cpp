#include "cl_kernels/math/surfaces.h"

#include "host_tasks/row_ring.hpp"
#include "host_tasks/surfaces.hpp"

namespace marey::host {

using namespace math;

namespace {

float cell_disparity(ImageView<const float> smooth, int column, int row) {
  return smooth(min(column * surface_cell + surface_cell / 2, smooth.size.width - 1),
                min(row * surface_cell + surface_cell / 2, smooth.size.height - 1));
}

/// The pixels of one row of cells, as floats with the border repeated.
class CellRow {
 public:
  CellRow(ImageView<const uchar> image, ImageView<const float> smooth, int row, int columns)
      : top_(row * surface_cell), ring_(planes, surface_cell + 2, padded(columns * surface_cell)) {
    const auto [width, height] = image.size;
    for (int j = -1; j <= surface_cell; ++j) {
      float* to = ring_.row(grey, j);
      for (int x = 0; x < width; x += lanes) store(to + x, load(&image(x, clamp(top_ + j, 0, height - 1))));
      to[-1] = to[0];
      std::fill_n(to + width, surface_cell, to[width - 1]);
    }
    float* centres = ring_.row(of_cell, 0);
    for (int column = 0; column < columns; ++column)
      std::fill_n(centres + std::ptrdiff_t{column} * surface_cell, surface_cell,
                  cell_disparity(smooth, column, row));
  }

  void weigh(ImageView<const float> matched, ImageView<const uchar> confidence,
             ImageView<float> weights) const {
    const auto [width, height] = matched.size;
    for (int j = 0, y = top_; j < surface_cell; ++j, ++y) {
      const float* const greys[3] = {ring_.row(grey, j - 1), ring_.row(grey, j), ring_.row(grey, j + 1)};
      const float* centres = ring_.row(of_cell, 0);
      float *kept = ring_.row(weight, j), *values = ring_.row(disparity, j);
      for (int x = 0; x < width && y < height; x += lanes) {
        real slope{};
        UNROLL for (int k = 0; k < 3; ++k) slope +=
            (k == 1 ? 0.25f : 0.125f) * (load(greys[k] + x + 1) - load(greys[k] + x - 1));
        const real own = match_weight(load(&confidence(x, y)), slope);
        store_lanes(&weights(x, y), own, width - x);
        store(values + x, load(&matched(x, y)));
        store(kept + x, weight_in_cell(own, load(values + x), load(centres + x)));
      }
      for (float* row : {kept, values})
        std::fill(row + (y < height ? width : 0), row + width + surface_cell, 0.0F);
    }
  }

  void sum_up(int columns, SampleSums* samples, float* greys) const {
    const float* rows[surface_cell];
    for (int j = 0; j < surface_cell; ++j) rows[j] = ring_.row(0, j);
    const std::ptrdiff_t pitch = ring_.row(1, 0) - rows[0];
    for (int column = 0, x = 0; column < columns; ++column, x += surface_cell) {
      SampleSums sums = first_cell_sums(rows[0][of_cell * pitch + x]);
      float sum = 0;
      UNROLL for (int k = 0; k < surface_cell * surface_cell; ++k) {
        const float* pixel = rows[k / surface_cell] + x + k % surface_cell;
        sums = with_pixel(sums, k % surface_cell, k / surface_cell, pixel[weight * pitch],
                          pixel[disparity * pitch]);
        sum += pixel[grey * pitch];
      }
      samples[column] = sums;
      greys[column] = sum / (surface_cell * surface_cell);
    }
  }

 private:
  enum Part { grey, weight, disparity, of_cell, planes };

  int top_;
  RowRing<CellRow> ring_;
};

}  // namespace

template <>
void sample_surfaces<this_isa>(ImageView<const float> matched, ImageView<const uchar> confidence,
                               ImageView<const float> smooth, ImageView<const uchar> image,
                               ImageView<SampleSums> samples, ImageView<GridLinks> links,
                               ImageView<float> greys, ImageView<float> weights) {
  const int columns = samples.size.width;
  parallel_for(samples.size.height, 4, [=](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      const CellRow pixels(image, smooth, row, columns);
      pixels.weigh(matched, confidence, weights);
      pixels.sum_up(columns, samples.row(row), greys.row(row));
    }
  });
  parallel_for(samples.size.height, 16, [=](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      for (int first = 0; first < columns; first += lanes) {
        real grey_steps[2] = {}, disparity_steps[2] = {};
        const int count = min(lanes, columns - first);
        for (int lane = 0, column = first; lane < count; ++lane, ++column) {
          for (const int is_upper : {0, 1}) {
            const int i = max(column - 1 + is_upper, 0), j = max(row - is_upper, 0);
            grey_steps[is_upper][lane] = greys(i, j) - greys(column, row);
            disparity_steps[is_upper][lane] =
                cell_disparity(smooth, i, j) - cell_disparity(smooth, column, row);
          }
        }
        const real left = cell_link(grey_steps[0], disparity_steps[0]),
                   upper = cell_link(grey_steps[1], disparity_steps[1]);
        for (int lane = 0; lane < count; ++lane)
          links(first + lane, row) = {first + lane > 0 ? left[lane] : 0, row > 0 ? upper[lane] : 0};
      }
    }
  });
}

template <>
void snap_to_surfaces<this_isa>(ImageView<const float> smooth, ImageView<const uchar> image,
                                ImageView<const float> weights, ImageView<const AffineModel> models,
                                ImageView<const float> greys, float lowest, float highest,
                                ImageView<float> snapped) {
  parallel_for(smooth.size.height, 32, [=](int begin, int end) {
    // For the last two rows of cells: the plane left of each pixel and the one right of it.
    enum { value, slope, grey, parts };
    const int width = smooth.size.width;
    const RowRing<AffineModel> ring(2 * parts, 2, padded(width));
    const std::ptrdiff_t pitch = ring.row(1, 0) - ring.row(0, 0);
    const auto add_cells = [&](int row) {
      for (const int side : {0, 1}) {
        float* to = ring.row(side * parts, row);
        for (int x = 0; x < width; ++x) {
          const int column = cell_beside(x, side, models.size.width);
          to[value * pitch + x] =
              plane_at(models(column, row).u, to_real(x - column * surface_cell) - CELL_CENTRE, 0);
          to[slope * pitch + x] = models(column, row).u.y;
          to[grey * pitch + x] = greys(column, row);
        }
      }
    };
    for (int y = begin, added = cell_beside(begin, 0, models.size.height); y < end; ++y) {
      const int rows[2] = {cell_beside(y, 0, models.size.height), cell_beside(y, 1, models.size.height)};
      while (added <= rows[1]) add_cells(added++);
      const float* const cells[2] = {ring.row(0, rows[0]), ring.row(0, rows[1])};
      for (int x = 0; x < width; x += lanes) {
        real planes[4], near_greys[4];
        UNROLL for (int i = 0; i < 4; ++i) {
          const float* cell = cells[i / 2] + pitch * parts * (i % 2) + x;
          planes[i] = load(cell + value * pitch) +
                      load(cell + slope * pitch) * (to_real(y - rows[i / 2] * surface_cell) - CELL_CENTRE);
          near_greys[i] = load(cell + grey * pitch);
        }
        const real found = disparity_on_surface(load(&smooth(x, y)), load(&weights(x, y)), load(&image(x, y)),
                                                planes, near_greys);
        store_lanes(&snapped(x, y), clamp(found, lowest, highest), width - x);
      }
    }
  });
}

}  // namespace marey::host
