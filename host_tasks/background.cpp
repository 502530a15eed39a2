#include "cl_kernels/math/background.h"

#include "host_tasks/background.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void learn_background<this_isa>(const uchar* colour, const int* last_mask, const int* last_moving,
                                const int* model, BackgroundLayout layout, SceneState scene,
                                BackgroundRules rules, ImageView<uchar> weak, ImageView<uchar> strong,
                                ImageView<uchar> fresh, int* next_model) {
  parallel_for(layout.rows, 8, [=](int begin, int end) {
    const SceneState own = scene;  // A copy, which the stores cannot alias.
    const std::ptrdiff_t plane = std::ptrdiff_t{layout.pitch} * layout.rows;
    auto* weak_row = thread_scratch<uchar>(3 * layout.pitch);
    auto* strong_row = weak_row + layout.pitch;
    auto* fresh_row = strong_row + layout.pitch;
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < layout.pitch; x += lanes) {
        const std::ptrdiff_t at = std::ptrdiff_t{y} * layout.pitch + x;
        whole words[background_planes];
        UNROLL for (int i = 0; i < background_planes; ++i) words[i] = load_as<whole>(model + i * plane + at);
        const CellEvidence found = adapt_cell(words, {model, layout, lane_indices(x), y}, colour, last_mask,
                                              last_moving, own, rules);
        store_bytes(weak_row + x, found.weak, lanes);
        store_bytes(strong_row + x, found.strong, lanes);
        store_bytes(fresh_row + x, found.fresh, lanes);
        UNROLL for (int i = 0; i < background_planes; ++i)
            store_lanes(next_model + i * plane + at, words[i], lanes);
      }
      if (const int row = y - layout.margin - own.y; row >= 0 && row < layout.height) {
        std::copy_n(weak_row + layout.margin + own.x, layout.width, weak.row(row));
        std::copy_n(strong_row + layout.margin + own.x, layout.width, strong.row(row));
        std::copy_n(fresh_row + layout.margin + own.x, layout.width, fresh.row(row));
      }
    }
  });
}

}  // namespace marey::host
