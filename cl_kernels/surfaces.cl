#include "cl_kernels/group/sample_sums.h"
#include "cl_kernels/math/surfaces.h"

MATH float grey_at(global const uchar* image, int2 size, int x, int y) {
  return image[clamp(y, 0, size.y - 1) * size.x + clamp(x, 0, size.x - 1)];
}

MATH float cell_grey(global const uchar* image, int2 size, int column, int row) {
  float sum = 0.0f;
  UNROLL for (int i = 0; i < surface_cell * surface_cell; ++i) sum +=
      grey_at(image, size, column * surface_cell + i % surface_cell, row * surface_cell + i / surface_cell);
  return sum / (surface_cell * surface_cell);
}

MATH float cell_disparity(global const float* smooth, int2 size, int column, int row) {
  return smooth[clamp(row * surface_cell + surface_cell / 2, 0, size.y - 1) * size.x +
                clamp(column * surface_cell + surface_cell / 2, 0, size.x - 1)];
}

kernel void sample_surfaces(global const float* matched, global const uchar* confidence,
                            global const float* smooth, global const uchar* image, int2 size, int2 cells,
                            global float4* samples, global GridLinks* links, global float* greys,
                            global float* weights) {
  const int column = get_global_id(0), row = get_global_id(1), cell = row * cells.x + column;
  if (column >= cells.x || row >= cells.y) return;
  const float own = cell_disparity(smooth, size, column, row), grey = cell_grey(image, size, column, row);
  SampleSums sums = first_cell_sums(own);
  for (int j = 0, y = row * surface_cell; j < surface_cell && y < size.y; ++j, ++y) {
    for (int i = 0, x = column * surface_cell; i < surface_cell && x < size.x; ++i, ++x) {
      float slope = 0.0f;
      UNROLL for (int k = -1; k <= 1; ++k) slope +=
          (k ? 0.125f : 0.25f) * (grey_at(image, size, x + 1, y + k) - grey_at(image, size, x - 1, y + k));
      const int at = y * size.x + x;
      const float weight = match_weight(confidence[at], slope), disparity = matched[at];
      weights[at] = weight;
      sums = with_pixel(sums, i, j, weight_in_cell(weight, disparity, own), disparity);
    }
  }
  store_sums(samples, cell, sums);
  greys[cell] = grey;
  links[cell].left = column == 0 ? 0.0f
                                 : cell_link(cell_grey(image, size, column - 1, row) - grey,
                                             cell_disparity(smooth, size, column - 1, row) - own);
  links[cell].upper = row == 0 ? 0.0f
                               : cell_link(cell_grey(image, size, column, row - 1) - grey,
                                           cell_disparity(smooth, size, column, row - 1) - own);
}

kernel void snap_to_surfaces(global const float* smooth, global const uchar* image,
                             global const float* weights, int2 size, global const AffineModel* models,
                             global const float* greys, int2 cells, float lowest, float highest,
                             global float* snapped) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * size.x + x;
  if (x >= size.x || y >= size.y) return;
  float planes[4], near_greys[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const int column = cell_beside(x, i % 2, cells.x), row = cell_beside(y, i / 2, cells.y);
    planes[i] = plane_at(models[row * cells.x + column].u, x - column * surface_cell - CELL_CENTRE,
                         y - row * surface_cell - CELL_CENTRE);
    near_greys[i] = greys[row * cells.x + column];
  }
  snapped[at] =
      clamp(disparity_on_surface(smooth[at], weights[at], image[at], planes, near_greys), lowest, highest);
}
