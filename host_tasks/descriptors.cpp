#include "host_tasks/features.hpp"
#include "host_tasks/patch_slopes.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Each lane is a column of the patch. Gradients are summed down each row of cells for every direction, and
/// across the lanes at the end.
void pool_cells(const PatchGradients<descriptor_side>& gradients, const float (&across)[4][descriptor_side],
                float* bins) {
  real sums[descriptor_length] = {};
  for (int x = 0; x < descriptor_side; x += lanes) {
    real above[8] = {};
    for (int band = 0; band < 5; ++band) {
      real below[8] = {};
      for (int j = 0; j < cell_samples; ++j) {
        const PolarGradient gradient = gradients.at(x, 1 + band * cell_samples + j);
        const real direction = descriptor_direction(gradient);
        const real down = gradient.size * share_of_cell(j), up = gradient.size - down;
        UNROLL for (int k = 0; k < 8; ++k) {
          const real share = share_of_bin(direction, to_real(k), 8);
          above[k] += share * up;
          below[k] += share * down;
        }
      }
      for (int cell = 0; cell < 4 && band > 0; ++cell) {
        UNROLL for (int k = 0; k < 8; ++k) sums[32 * (band - 1) + 8 * cell + k] +=
            above[k] * load(across[cell] + x);
      }
      std::copy_n(below, 8, above);
    }
  }
  for (int i = 0; i < descriptor_length; ++i) bins[i] = sum_of_lanes(sums[i]);
}

void store_descriptor(const float* bins, bool is_rooted, Descriptor& descriptor) {
  real squares{};
  for (int i = 0; i < descriptor_length; i += lanes) squares += load(bins + i) * load(bins + i);
  const float uncapped = sum_of_lanes(squares);
  real capped[descriptor_length / lanes], sum{};
  squares = real{};
  for (int i = 0; i < descriptor_length / lanes; ++i) {
    capped[i] = capped_bin(load(bins + i * lanes), uncapped);
    sum += capped[i];
    squares += capped[i] * capped[i];
  }
  for (int i = 0; i < descriptor_length / lanes; ++i) {
    store_bytes(descriptor.bins + i * lanes,
                descriptor_byte(capped[i], sum_of_lanes(sum), sum_of_lanes(squares), is_rooted ? 1 : 0),
                lanes);
  }
}

}  // namespace

template <>
void describe_keypoints<this_isa>(HostContext& host, ScaleLevels space, ListView<const Keypoint> keypoints,
                                  bool is_rooted, ListView<Descriptor> descriptors) {
  float across[4][descriptor_side] = {};
  for (int cell = 0; cell < 4; ++cell) {
    for (int i = 0; i < 2 * cell_samples; ++i) across[cell][1 + cell * cell_samples + i] = share_of_cell(i);
  }
  descriptors.resize_like(keypoints);
  const auto order = in_memory_order(host, keypoints);
  parallel_for(keypoints.size(), 32, [&](int begin, int end) {
    PatchGradients<descriptor_side> gradients(DESCRIPTOR_SIGMA);
    for (const int i : order.subspan(begin, end - begin)) {
      gradients.sample(
          patch_around(space.data, space.layout, keypoints[i], descriptor_side, DESCRIPTOR_SPACING));
      float bins[descriptor_length];
      pool_cells(gradients, across, bins);
      store_descriptor(bins, is_rooted, descriptors[i]);
    }
  });
}

}  // namespace marey::host
