#include "cl_kernels/math/scene.h"

#include <climits>

#include "host_tasks/background.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// A frame and the model that it is compared with.
struct SceneView {
  const uchar* colour;
  const int* model;
  BackgroundLayout layout;
  CellShift last;

  [[nodiscard]] int best_coarse_key(HostContext& host) const {
    const int width = thumbnail_width(layout), height = thumbnail_height(layout), rim = coarse_reach + 1;
    const ImageView<uchar> thumbnails{host.scratch<uchar>(std::int64_t{2} * width * height).data(),
                                      {width, 2 * height}};
    parallel_for(height, 8, [&](int begin, int end) {
      for (int y = begin; y < end; ++y) {
        for (int x = 0; x < width; ++x) {
          const int pair = thumbnail_pair(colour, model, layout, last, x, y);
          thumbnails(x, y) = pair & 255;
          thumbnails(x, height + y) = pair >> 8;
        }
      }
    });
    int key = INT_MAX;
    for (int index = 0; index < coarse_shifts; ++index) {
      const CellShift shift = shift_in_square(index, coarse_side);
      int cost = 0;
      for (int y = rim; y < height - rim; y += 2) {
        const uchar *own = thumbnails.row(y), *other = &thumbnails(shift.x, height + y + shift.y);
        for (int x = rim; x < width - rim; ++x) cost += coarse_cost(own + x, other + x, width);
      }
      key = min(key, shift_key(cost, index, index == coarse_shifts / 2 ? 1 : 0));
    }
    return key;
  }

  [[nodiscard]] CellShift camera_shift(HostContext& host) const {
    const int coarse_key = best_coarse_key(host), count = fine_side(layout) * fine_side(layout);
    const auto shifts = host.scratch<CellShift>(count);
    const auto costs = host.scratch<int>(count);
    for (int index = 0; index < count; ++index) {
      shifts[index] = fine_shift(coarse_key, index, last, layout);
      costs[index] = 0;
    }
    for (int point = 0; point < scene_points; ++point) {
      const CellShift at = scene_point(point, layout);
      for (int index = 0; index < count; ++index)
        costs[index] += fine_cost(colour, model, layout, shifts[index], at);
    }
    int key = INT_MAX;
    for (int index = 0; index < count; ++index)
      key = min(key, shift_key(costs[index], index,
                               shifts[index].x == last.x && shifts[index].y == last.y ? 1 : 0));

    const CellShift best = shifts[key & 1023];
    int staying[scene_tiles] = {}, shifted[scene_tiles] = {};
    for (int point = 0; point < scene_points; ++point) {
      staying[tile_of_point(point)] += fine_cost(colour, model, layout, last, scene_point(point, layout));
      shifted[tile_of_point(point)] += fine_cost(colour, model, layout, best, scene_point(point, layout));
    }
    return is_camera_shift(staying, shifted) != 0 ? best : last;
  }
};

}  // namespace

template <>
SceneState judge_scene<this_isa>(HostContext& host, const uchar* colour, const uchar* allowed,
                                 const int* model, BackgroundLayout layout, const SceneState& last) {
  const CellShift shift = SceneView{colour, model, layout, {last.x, last.y}}.camera_shift(host);
  const auto for_each_point = [&](const auto& use) {
    for (int point = 0; point < scene_points; ++point) {
      const CellShift at = scene_point(point, layout);
      const std::ptrdiff_t cell = at.y * layout.width + at.x;
      if (allowed[cell] != 0) use(tile_of_point(point), load_as<int>(colour + 3 * cell), at);
    }
  };

  // Measure the gains.
  SceneTally tally{};
  int bins[6][scene_points], count = 0;
  for_each_point([&](int tile, int pixel, CellShift at) {
    const int mean = *model_cell(model, layout, mean_plane, shift, at.x, at.y);
    for (int k = 0; k < 6; ++k)
      bins[k][count] =
          gain_bin(from_end(pixel >> k % 3 * 8 & 255, k / 3), from_end(mean >> k % 3 * 8 & 255, k / 3));
    ++count;
    ++tally.points[tile];
    for (const int k : {0, 1}) {
      const int green = (k != 0 ? mean : pixel) >> 8 & 255;
      tally.sums[k] += green;
      tally.squares[k] += green * green;
    }
  });
  float gains[6];
  for (int k = 0; k < 6; ++k) {
    int* const median = bins[k] + max(count - 1, 0) / 2;
    std::nth_element(bins[k], median, bins[k] + count);
    gains[k] = count > 0 ? gain_of_bin(*median) : 1;
  }

  // Count what they do not explain.
  for_each_point([&](int tile, int pixel, CellShift at) {
    for (const int end : {0, 1}) {
      const int misfit = misfit_of(pixel, model_cell(model, layout, 0, shift, at.x, at.y), layout,
                                   gains + std::ptrdiff_t{3} * end, pivot_of_end(end));
      tally.misfits[end] += misfit;
      tally.unexplained[end][tile] += misfit == full_misfit ? 1 : 0;
    }
  });
  return next_scene(last, shift, gains, &tally);
}

}  // namespace marey::host
