#include "host_tasks/moving_cells.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

BorderLayer find_layer(const MovingCells& moving, int layer, Bars bars) {
  std::array<float, layer_points> u{}, v{};
  for (int point = 0; point < layer_points; point += lanes) {
    const Shift own = layer_sample(moving, layer, lane_indices(point), bars);
    store(&u[point], own.u);
    store(&v[point], own.v);
  }
  const auto median = [](std::array<float, layer_points> values) {
    std::ranges::nth_element(values, values.begin() + layer_points / 2);
    return values[layer_points / 2];
  };
  const float median_u = median(u), median_v = median(v);
  int agreeing = 0;
  for (int point = 0; point < layer_points; ++point)
    agreeing += moves_with(u[point], v[point], median_u, median_v);
  return border_layer(layer, median_u, median_v, agreeing, moving, bars);
}

}  // namespace

template <>
void survey_motion<this_isa>(FrameStep step, int level, Field field, const uchar* changes,
                             const uchar* allowed, MotionSurvey& survey) {
  const MovingCells moving = moving_cells(step, level, field);
  survey = {};
  for (int side = 0; side < 4; ++side) {
    const auto lit = [&](int of_side, int depth) {
      return lit_cells(step.current.data, moving.cells, of_side, depth);
    };
    int first = 0;
    while (first < bar_lines(moving.cells, side) &&
           is_picture_line(lit(side, first), lit(side ^ 1, first)) == 0)
      ++first;
    survey.bars.depths[side] = bar_depth(step.current.data, moving, side, first);
  }
  for (int layer = 0; layer < border_layers; ++layer)
    survey.layers[layer] = find_layer(moving, layer, survey.bars);

  float speeds[motion_tiles];
  TileSums totals{};
  for (int tile = 0; tile < motion_tiles; ++tile) {
    const TileSums sums = tile_sums(tile, moving, survey.layers, survey.bars, changes, allowed);
    speeds[tile] = to_real(sums.speed) / 4096;
    totals.restlessness += sums.restlessness;
    totals.clutter += sums.clutter;
  }
  survey.restlessness = to_real(totals.restlessness) / to_real(4096 * motion_tiles);
  survey.clutter = to_real(totals.clutter) / to_real(16 * motion_tiles);

  const int across = tiles_across(moving.cells);
  for (int other = 0; other < motion_tiles; ++other) {
    for (int row = 0; row < motion_tiles / across; ++row) {
      float *far = survey.far_speeds + std::ptrdiff_t{row} * across,
            *near = survey.near_speeds + std::ptrdiff_t{row} * across;
      for (int column = 0, dy = row - other / across; column < across; ++column) {
        const int dx = column - other % across;
        far[column] = fmax(far[column], faded_speed(speeds[other], dx, dy));
        near[column] = fmax(near[column], is_near_tile(dx, dy) != 0 ? speeds[other] : 0);
      }
    }
  }
}

}  // namespace marey::host
