#include "cl_kernels/math/person_cues.h"

#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void score_keypoints<this_isa>(const BodyModel& model, const BodyState& state, const float* particles,
                               int count, const PersonCues& cues, int views, const float* earlier_costs,
                               float* costs) {
  const int stride = particle_stride(count);
  parallel_for(stride, 128, [&](int begin, int end) {
    for (int first = begin; first < end; first += lanes) {
      Rigid frames[max_joints];
      world_from_joints(&model, Posed{&state, particles + first, stride}, frames);
      real cost = load(earlier_costs + first);
      for (int i = 0; i < marker_count; ++i)
        cost += marker_cost(&cues, views, i, frames[cues.markers[i].joint]);
      store(costs + first, cost);
    }
  });
}

template <>
void aim_masks<this_isa>(const uchar* masks, std::span<const Camera> cameras, const BodyState& state,
                         const PersonCues& cues, std::array<float, 3> up, ImageView<uchar> aimed, Aim* aims) {
  const int rows = aimed.size.height / static_cast<int>(cameras.size());
  parallel_for(aimed.size.height, 16, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const std::ptrdiff_t view = i / rows;
      const Camera camera = cameras[view];  // Copies, which the stores below cannot alias.
      const MaskPlace place = cues.masks[view];
      const AimAxes axes = aim_axes(&camera, &state, SHARED_VEC3(up));
      if (i % rows == 0) aims[view] = aim_of(&camera, axes);
      const uchar* mask = masks + view * landmark_side * landmark_side;
      const real y = splat(row_position(i % rows, rows));
      for (int x = 0; x < aimed_side; x += lanes) {
        const whole pixels =
            aimed_mask_pixel(&camera, axes, &place, mask, to_real(lane_indices(x)) + 0.5F, y);
        store_bytes(&aimed(x, i), pixels, lanes);
      }
    }
  });
}

template <>
void hide_others<this_isa>(ImageView<const uchar> aimed, std::span<const Aim> aims, const PersonCues& cues,
                           ImageView<uchar> shown) {
  const int rows = aimed.size.height / static_cast<int>(aims.size());
  parallel_for(aimed.size.height, 80, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      std::copy_n(aimed.row(i), aimed_side, shown.row(i));
      if ((cues.ignored_views >> (i / rows) & 1) != 0) std::fill_n(shown.row(i), aimed_side, unseen_pixel);
      for (const Obstacle& obstacle : std::span(cues.obstacles, cues.obstacle_count)) {
        const RowSpan span = obstacle_span(&aims[i / rows], &obstacle, row_position(i % rows, rows));
        const int left = to_whole(span.left[0] + 0.5F), right = to_whole(span.right[0] + 0.5F);
        if (left < right) std::fill(shown.row(i) + left, shown.row(i) + right, unseen_pixel);
      }
    }
  });
}

}  // namespace marey::host
