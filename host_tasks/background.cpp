#include "cl_kernels/math/background.h"

#include "host_tasks/background.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void learn_background<this_isa>(const uchar* colour, const int* last_mask, const int* model,
                                BackgroundLayout layout, SceneState scene, BackgroundRules rules,
                                ImageView<uchar> evidence, int* next_model) {
  parallel_for(layout.rows, 8, [=](int begin, int end) {
    const SceneState own = scene;  // A copy, which the stores cannot alias.
    const std::ptrdiff_t plane = std::ptrdiff_t{layout.pitch} * layout.rows;
    auto* found = thread_scratch<uchar>(layout.pitch);
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < layout.pitch; x += lanes) {
        const std::ptrdiff_t at = std::ptrdiff_t{y} * layout.pitch + x;
        whole words[background_planes];
        UNROLL for (int i = 0; i < background_planes; ++i) words[i] = load_as<whole>(model + i * plane + at);
        store_bytes(found + x, adapt_cell(words, lane_indices(x), y, colour, last_mask, layout, own, rules),
                    lanes);
        UNROLL for (int i = 0; i < background_planes; ++i)
            store_lanes(next_model + i * plane + at, words[i], lanes);
      }
      if (const int row = y - layout.margin - own.y; row >= 0 && row < layout.height)
        std::copy_n(found + layout.margin + own.x, layout.width, evidence.row(row));
    }
  });
}

}  // namespace marey::host
