#include "cl_kernels/math/fine_changes.h"

#include "host_tasks/moving_objects.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// The five rows that end at each of the first `count` points.
MATH void prefetch_rows(const uchar* image, PyramidLevel level, SamplePoint at, int count) {
  const whole offsets = nearest_cell(level, at, level.width);
  for (int lane = 0; lane < min(count, lanes); ++lane) {
    UNROLL for (int row = 0; row < 5; ++row)
        __builtin_prefetch(image + max(offsets[lane] - row * level.width, 0));
  }
}

}  // namespace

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
  const int scale = 1 << (rules.level - rules.fine_level);
  parallel_for(cells.height, 4, [&](int begin, int end) {
    int* const listed = thread_scratch<int>(padded(cells.width));
    for (int y = begin; y < end; ++y) {
      const uchar* row = step.current[rules.level].row(y);
      int count = 0;
      for (int first = 0; first < cells.width; first += lanes) {
        const whole columns = lane_indices(first);
        const whole moved = may_have_moved(
            load(row + first), step.previous.data, reinterpret_cast<const int*>(step.last_mask.words), cells,
            warp_point(back, to_real(columns), splat(to_real(y))), step.camera.gain, rules.min_change);
        for (uint left = true_lanes(moved & (columns < cells.width)); left != 0; left &= left - 1)
          listed[count++] = first + std::countr_zero(left);
      }
      for (int i = 0; i < count; i += lanes) {
        const real x = to_real(load_as<whole>(listed + i) * scale), at_y = splat(to_real(y * scale + 2));
        prefetch_rows(step.current.data + fine.offset, fine, {x, at_y}, count - i);
        for (const EarlierFrame& frame : earlier)
          prefetch_rows(frame.image, fine, warp_point(frame.from_frame, x, at_y), count - i);
      }
      for (const int x : std::span(listed, count))
        changes(x, y) =
            fine_change(step.current.data, step.previous.data, fine, earlier, overlays, cells, x, y, rules);
    }
  });
}

}  // namespace marey::host
