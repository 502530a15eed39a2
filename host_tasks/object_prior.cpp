#include "cl_kernels/math/object_prior.h"

#include "host_tasks/segmentation.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void barrier_distances<this_isa>(HostContext& host, const uchar* colour, ImageView<const uchar> hints,
                                 int sweeps, ImageView<uchar> distances) {
  const int width = hints.size.width, height = hints.size.height, pixels = width * height;
  const auto barriers = host.scratch<Barrier>(pixels);
  const auto pixel_at = [=](int at) { return load_as<int>(colour + std::ptrdiff_t{3} * at) & 0xffffff; };
  const auto reach = [=](int at, int from) {
    barriers[at] = lower_barrier(barriers[at], barriers[from], pixel_at(at));
  };
  for (int at = 0; at < pixels; ++at) barriers[at] = no_barrier(pixel_at(at), hints.data[at]);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    parallel_for(height, 16, [=](int begin, int end) {
      for (int row = begin * width; row < end * width; row += width) {
        for (int at = row + 1; at < row + width; ++at) reach(at, at - 1);
        for (int at = row + width - 2; at >= row; --at) reach(at, at + 1);
      }
    });
    parallel_for(width, 64, [=](int begin, int end) {
      for (int row = width; row < pixels; row += width) {
        for (int at = row + begin; at < row + end; ++at) reach(at, at - width);
      }
      for (int row = pixels - 2 * width; row >= 0; row -= width) {
        for (int at = row + begin; at < row + end; ++at) reach(at, at + width);
      }
    });
  }
  int sum = 0, count = 0;
  for (int at = 0; at < pixels; ++at) {
    sum += barrier_height(barriers[at]);
    count += hints.data[at] != hint_background ? 1 : 0;
  }
  const int mean = sum / max(count, 1) + 1;
  for (int at = 0; at < pixels; ++at)
    distances.data[at] = min(128 * barrier_height(barriers[at]) / mean, 255);
}

template <>
void object_priors<this_isa>(ImageView<const uchar> hints, ImageView<const uchar> barriers, PriorRules rules,
                             ImageView<float> priors, ImageView<uchar> labels) {
  parallel_for(hints.size.height, 64, [=](int begin, int end) {
    for (int y = begin, width = hints.size.width; y < end; ++y) {
      for (int x = 0; x < width; x += lanes) {
        const real prior = object_prior(to_real(lane_indices(x)), splat(to_real(y)), load_bytes(&hints(x, y)),
                                        load(&barriers(x, y)), rules);
        store_lanes(&priors(x, y), prior, width - x);
        store_bytes(&labels(x, y), rounded_byte(255.0f * (0.5f + prior)), width - x);
      }
    }
  });
}

}  // namespace marey::host
