#include "cl_kernels/math/fit_affine.h"

#include "host_tasks/fit_affine.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Filters a few neighbouring lines in lockstep, so that none waits for its own previous step. `from` may be
/// what `use(x, y, sums)` writes to.
template <int IsVertical, class Use>
void spread_sums(ImageView<const SampleSums> from, ImageView<const GridLinks> links, const Use& use) {
  constexpr int bundle = IsVertical != 0 ? 8 : 2;
  const int length = IsVertical != 0 ? from.size.height : from.size.width;
  parallel_for(IsVertical != 0 ? from.size.width : from.size.height, 8, [&](int begin, int end) {
    auto* const forward = thread_scratch<SampleSums>(bundle * length);
    for (int first = begin; first < end; first += bundle) {
      const auto for_each_line = [&](int i, const auto& step) __attribute__((always_inline)) {
        for (int line = 0; line < min(bundle, end - first); ++line) {
          const int x = IsVertical != 0 ? first + line : i, y = IsVertical != 0 ? i : first + line;
          step(line, x, y, IsVertical != 0 ? links(x, y).upper : links(x, y).left);
        }
      };
      SampleSums before[bundle] = {}, after[bundle] = {};
      for (int i = 0; i < length; ++i) {
        for_each_line(i, [&](int line, int x, int y, float link) {
          before[line] = plus_sums(from(x, y), link, shifted_sums(before[line], -1, IsVertical));
          forward[i * bundle + line] = before[line];
        });
      }
      for (int i = length - 1; i >= 0; --i) {
        for_each_line(i, [&](int line, int x, int y, float link) {
          const SampleSums with_own = plus_sums(from(x, y), 1, after[line]);
          use(x, y, plus_sums(forward[i * bundle + line], 1, after[line]));
          after[line] = plus_sums(no_samples(), link, shifted_sums(with_own, 1, IsVertical));
        });
      }
    }
  });
}

}  // namespace

template <>
void fit_affine<this_isa>(HostContext& host, ImageView<const SampleSums> samples,
                          ImageView<const GridLinks> links, int rounds, float ridge, float spacing,
                          ImageView<AffineModel> models) {
  const ImageView<SampleSums> sums{host.scratch<SampleSums>(samples.size.area()).data(), samples.size};
  const auto keep = [=](int x, int y, const SampleSums& total) { sums(x, y) = total; };
  spread_sums<0>(samples, links, keep);
  for (int round = 1; round < rounds; ++round) {
    spread_sums<1>(sums, links, keep);
    spread_sums<0>(sums, links, keep);
  }
  spread_sums<1>(sums, links, [=](int x, int y, const SampleSums& total) {
    models(x, y) = solved_model(total, ridge, spacing);
  });
}

}  // namespace marey::host
