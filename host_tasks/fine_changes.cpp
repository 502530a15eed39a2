#include "cl_kernels/math/fine_changes.h"

#include "host_tasks/moving_objects.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
KeyFrames keep_key_frames<this_isa>(ImageView<const uchar> frame, int fine_level, const CameraMotion& camera,
                                    const KeyFrames& keys, const uchar* images, uchar* next_images) {
  const KeyFrames followed = followed_keys(keys, camera, fine_level);
  const std::int64_t pixels = frame.size.area();
  parallel_for(key_frame_count, 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const int source = key_source(i, followed.age);
      std::copy_n(source < 0 ? frame.data : images + source * pixels, pixels, next_images + i * pixels);
    }
  });
  return next_keys(followed);
}

template <>
void fine_changes<this_isa>(FrameStep step, const KeyFrames& keys, const uchar* key_images,
                            const uchar* overlays, MotionRules rules, ImageView<uchar> changes) {
  std::fill_n(changes.data, changes.size.area(), 0);
  if (step.camera.status == camera_unknown) return;
  const Size size = step.current.shape.size;
  const PyramidLevel cells = pyramid_level(size.width, size.height, rules.level),
                     fine = pyramid_level(size.width, size.height, rules.fine_level);
  const Homography back = previous_from_current(step.camera, rules.level);
  const EarlierFrame earlier[2] = {
      compared_frame(0, &keys, key_images, step.previous.data, fine, step.camera, rules.fine_level),
      compared_frame(1, &keys, key_images, step.previous.data, fine, step.camera, rules.fine_level)};
  parallel_for(cells.height, 4, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      const uchar* row = step.current[rules.level].row(y);
      for (int first = 0; first < cells.width; first += lanes) {
        const whole columns = lane_indices(first);
        const whole moved = may_have_moved(
            load(row + first), step.previous.data, reinterpret_cast<const int*>(step.last_mask.words), cells,
            warp_point(back, to_real(columns), splat(to_real(y))), step.camera.gain, rules.min_change);
        for (uint left = true_lanes(moved & (columns < cells.width)); left != 0; left &= left - 1) {
          const int x = first + std::countr_zero(left);
          changes(x, y) =
              fine_change(step.current.data, step.previous.data, fine, earlier, overlays, cells, x, y, rules);
        }
      }
    }
  });
}

}  // namespace marey::host
