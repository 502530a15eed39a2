// A keypoint's patch, as the host bodies of orientations and descriptors read it.
#pragma once

#include <array>
#include <numeric>

#include "cl_kernels/math/patches.h"
#include "host_tasks/simd.hpp"
#include "marey/operation.hpp"

MATH_BEGIN

/// The keypoints' indices sorted by level and row. In order of strength, every patch would miss the cache.
inline std::span<int> in_memory_order(HostContext& host, ListView<const Keypoint> keypoints) {
  const auto order = host.scratch<int>(keypoints.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return std::pair(keypoints[i].level, keypoints[i].y); });
  return order;
}

template <int Side>
class PatchGradients {
 public:
  explicit PatchGradients(float sigma) {
    for (int i = 1; i < Side - 1; ++i) weights_[i] = patch_weight(i, Side, sigma);
  }

  void sample(const Patch& patch) {
    for (int y = 0; y < Side; ++y) {
      for (int x = 0; x < Side; x += lanes)
        store(&samples_[y * Side + x], patch_sample(patch, to_real(lane_indices(x)), splat(to_real(y))));
    }
  }

  /// The Gaussian-weighted gradient; 0 in the outermost columns. `y` must not be an outermost row.
  [[nodiscard]] PolarGradient at(int x, int y) const {
    const float* own = &samples_[y * Side + x];
    const PolarGradient gradient =
        polar_gradient(load(own - 1), load(own + 1), load(own - Side), load(own + Side));
    return {gradient.size * weights_[y] * load(&weights_[x]), gradient.turn};
  }

 private:
  std::array<float, Side * Side> samples_{};
  std::array<float, Side> weights_{};
};

MATH_END
