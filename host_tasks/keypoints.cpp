#include "cl_kernels/math/keypoints.h"

#include <mutex>

#include "host_tasks/features.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// A vector test against six neighbours rules out nearly all samples. The rest are tested one by one.
void find_in_row(const float* space, Octave octave, int y, KeypointRule rule, std::vector<Keypoint>& found) {
  const int level_step = level_floats(octave), end = octave.width - keypoint_border;
  const real min_strength = splat(CANDIDATE_SHARE * rule.contrast);
  const auto difference = [=](const float* at) { return load(at + level_step) - load(at); };
  for (int x = 0; x < end; x += lanes) {
    const float* first = space + octave.offset + y * octave.pitch + x;
    real differences[octave_levels - 1];
    UNROLL for (int i = 0; i < octave_levels - 1; ++i) differences[i] = difference(first + i * level_step);
    UNROLL for (int layer = 1; layer <= octave_layers; ++layer) {
      const real own = differences[layer];
      real high = fmax(fmax(differences[layer - 1], differences[layer + 1]), min_strength);
      real low = fmin(fmin(differences[layer - 1], differences[layer + 1]), -min_strength);
      if (!any_lane((own >= high) | (own <= low))) continue;
      for (const int offset : {-1, 1, -octave.pitch, octave.pitch}) {
        const real other = difference(first + layer * level_step + offset);
        high = fmax(high, other);
        low = fmin(low, other);
      }
      for (uint left = true_lanes((own >= high) | (own <= low)); left != 0; left &= left - 1) {
        const int column = x + std::countr_zero(left);
        if (column < keypoint_border || column >= end) continue;
        const Keypoint keypoint = keypoint_at(space, octave, column, y, layer, rule);
        if (keypoint.strength > 0) found.push_back(keypoint);
      }
    }
  }
}

}  // namespace

template <>
void find_keypoints<this_isa>(ScaleLevels space, KeypointRule rule, ListView<Keypoint> keypoints) {
  std::vector<Keypoint> all;
  std::mutex mutex;
  for (int index = 0; index < octave_count(space.layout); ++index) {
    const Octave octave = octave_of(space.layout, index);
    parallel_for(Range{keypoint_border, octave.height - keypoint_border}, 16, [&](int begin, int end) {
      std::vector<Keypoint> found;
      for (int y = begin; y < end; ++y) find_in_row(space.data, octave, y, rule, found);
      const std::lock_guard lock(mutex);
      all.insert(all.end(), found.begin(), found.end());
    });
  }
  std::ranges::sort(all, [](Keypoint a, Keypoint b) { return comes_before(a, b) != 0; });
  keypoints.resize(static_cast<int>(all.size()));
  std::copy_n(all.begin(), keypoints.size(), keypoints.begin());
}

}  // namespace marey::host
