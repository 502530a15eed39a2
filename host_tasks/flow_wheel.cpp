#include "cl_kernels/math/flow_wheel.h"

#include "host_tasks/overlay.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
int longest_flow_bin<this_isa>(ImageView<const FlowVector> flow) {
  std::array<int, flow_length_bins> counts{};
  for (int y = 0; y < flow.size.height; y += flow_sample_spacing) {
    for (int x = 0; x < flow.size.width; x += flow_sample_spacing) ++counts[flow_length_bin(flow(x, y))];
  }
  int bin = flow_length_bins - 1;
  for (int left = flow_sample_count(flow.size.width) * flow_sample_count(flow.size.height) / 100;
       left >= counts[bin];)
    left -= counts[bin--];
  return bin;
}

template <>
void paint_flow<this_isa>(ImageView<const FlowVector> flow, float full_px, ImageView<const uchar> valid,
                          ImageView<Bgr> picture) {
  parallel_for(flow.size.height, 16, [=](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < flow.size.width; x += lanes) {
        const real left = load(&flow(x, y).u), right = load(&flow(x, y).u + lanes);
        whole colours = wheel_colour(even_lanes(left, right), odd_lanes(left, right), full_px);
        if (valid.data != nullptr) colours &= load_bytes(&valid(x, y)) != 0;
        store_triples(&picture(x, y).blue, colours, flow.size.width - x);
      }
    }
  });
}

}  // namespace marey::host
