#include "host_tasks/features.hpp"
#include "host_tasks/patch_slopes.hpp"

namespace marey::host {

using namespace math;

template <>
void orient_keypoints<this_isa>(HostContext& host, ScaleLevels space, ListView<const Keypoint> keypoints,
                                ListView<Keypoint> oriented) {
  const auto found = host.scratch<Orientations>(keypoints.capacity());
  const auto order = in_memory_order(host, keypoints);
  parallel_for(keypoints.size(), 64, [&](int begin, int end) {
    PatchSlopes<compass_side> slopes(COMPASS_SIGMA);
    for (const int i : order.subspan(begin, end - begin)) {
      slopes.sample(patch_around(space.data, space.layout, keypoints[i], compass_side, COMPASS_SPACING));
      float histogram[compass_bins + 2] = {};
      for (int y = 1; y < compass_side - 1; ++y) {
        for (int x = 0; x < compass_side; x += lanes) {
          const Slope slope = slopes.at(x, y);
          const real place = slope.turn * to_real(compass_bins);
          const whole bin = to_whole(place);
          const real upper = slope.size * (place - to_real(bin)), lower = slope.size - upper;
          for (int lane = 0; lane < lanes; ++lane)
            histogram[bin[lane]] += lower[lane], histogram[bin[lane] + 1] += upper[lane];
        }
      }
      histogram[0] += histogram[compass_bins];
      found[i] = repeats_keypoint(keypoints.begin(), i) != 0 ? Orientations{} : orientations_of(histogram);
    }
  });

  int count = 0;
  for (int i = 0; i < keypoints.size(); ++i) {
    for (int k = 0; k < found[i].count; ++k, ++count) {
      if (count < oriented.capacity()) (oriented[count] = keypoints[i]).angle = found[i].angles[k];
    }
  }
  oriented.resize(count);
  if (keypoints.overflowed()) oriented.flag_overflow();
}

}  // namespace marey::host
