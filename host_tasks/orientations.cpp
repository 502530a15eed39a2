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
    PatchGradients<orientation_side> gradients(ORIENTATION_SIGMA);
    for (const int i : order.subspan(begin, end - begin)) {
      gradients.sample(
          patch_around(space.data, space.layout, keypoints[i], orientation_side, ORIENTATION_SPACING));
      float histogram[orientation_bins + 2] = {};
      for (int y = 1; y < orientation_side - 1; ++y) {
        for (int x = 0; x < orientation_side; x += lanes) {
          const PolarGradient gradient = gradients.at(x, y);
          const real place = gradient.turn * to_real(orientation_bins);
          const whole bin = to_whole(place);
          const real upper = gradient.size * (place - to_real(bin)), lower = gradient.size - upper;
          for (int lane = 0; lane < lanes; ++lane) {
            histogram[bin[lane]] += lower[lane];
            histogram[bin[lane] + 1] += upper[lane];
          }
        }
      }
      histogram[0] += histogram[orientation_bins];
      found[i] = repeats_keypoint(keypoints.begin(), i) != 0 ? Orientations{} : orientations_of(histogram);
    }
  });

  int count = 0;
  for (int i = 0; i < keypoints.size(); ++i) {
    for (int k = 0; k < found[i].count; ++k, ++count) {
      if (count >= oriented.capacity()) continue;
      oriented[count] = keypoints[i];
      oriented[count].angle = found[i].angles[k];
    }
  }
  oriented.resize(count);
  if (keypoints.overflowed()) oriented.flag_overflow();
}

}  // namespace marey::host
