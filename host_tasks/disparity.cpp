#include "cl_kernels/math/disparity.h"

#include "host_tasks/samples.hpp"
#include "host_tasks/volume.hpp"

namespace marey::host {

using namespace math;

template <>
void check_and_fill<this_isa>(ImageView<const Pick> picks, int first_disparity, ImageView<float> disparity,
                              ImageView<uchar> confidence) {
  parallel_for(picks.size.height, 16, [=](int begin, int end) {
    const int width = picks.size.width;
    int* claims = thread_scratch<int>(width);
    for (int y = begin; y < end; ++y) {
      const Pick* row = picks.row(y);
      float* out = disparity.row(y);
      uchar* checked = confidence.row(y);
      const auto claim_for = [&](int x) {
        const int partner = x - first_disparity - row[x].level;
        return partner >= 0 && partner < width ? claims + partner : nullptr;
      };
      std::fill_n(claims, width, NO_CLAIM);
      for (int x = 0; x < width; ++x) {
        if (int* claim = claim_for(x)) *claim = min(*claim, claim_of(row[x]));
      }
      const int first_seen = first_seen_column(claims, width, first_disparity);
      float nearest = NO_DISPARITY;
      for (int x = 0; x < width; ++x) {
        checked[x] =
            x >= first_seen && claim_for(x) != nullptr ? checked_confidence(row[x], *claim_for(x)) : 0;
        out[x] = nearest = checked[x] > 0 ? subpixel_level(row[x]) : nearest;
      }
      nearest = NO_DISPARITY;
      for (int x = width - 1; x >= 0; --x) {
        nearest = checked[x] > 0 ? out[x] : nearest;
        out[x] = to_real(first_disparity) +
                 (checked[x] > 0 ? nearest : filled(out[x], nearest, subpixel_level(row[x])));
      }
    }
  });
}

template <>
void median_disparity<this_isa>(ImageView<const float> from, ImageView<const uchar> image, int spacing,
                                ImageView<float> to) {
  parallel_for(from.size.height, 16, [=](int begin, int end) {
    const auto [width, height] = from.size;
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < width; x += lanes) {
        const bool is_inside = x >= spacing && x + lanes + spacing <= width;
        real values[9], greys[9];
        UNROLL for (int i = 0; i < 9; ++i) {
          const int row = clamp(y + (i / 3 - 1) * spacing, 0, height - 1), first = x + (i % 3 - 1) * spacing;
          if (is_inside) {
            values[i] = load(&from(first, row));
            greys[i] = load(&image(first, row));
          } else {
            const whole columns = to_whole(clamp(to_real(lane_indices(first)), 0.0f, to_real(width - 1)));
            values[i] = gather(from.row(row), columns);
            greys[i] = to_real(gather_byte(image.row(row), columns));
          }
        }
        const real middle = weighted_median(values, greys);
        store_samples(&to(x, y), middle, width - x);
      }
    }
  });
}

}  // namespace marey::host
