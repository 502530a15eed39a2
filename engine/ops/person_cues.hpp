// The body tracker's operations on what a keypoint detector has found.
#pragma once

#include "cl_kernels/records/crops.h"
#include "cl_kernels/records/person_cues.h"
#include "engine/ops/batch.hpp"
#include "engine/ops/body_cues.hpp"

namespace marey::ops {

static_assert(max_cue_views == max_views);

/// Adds a robust sum of how far the body's markers lie from the keypoints' rays.
struct ScoreKeypoints {
  static constexpr auto name = "score_keypoints";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  int views = 1;

  [[nodiscard]] Plan<Batch> plan(NoShape /*model*/, NoShape /*state*/, BatchShape poses, NoShape /*cues*/,
                                 BatchShape earlier) const {
    require_range(name, "the number of particles", earlier.count, poses.count, poses.count);
    require_range(name, "the number of views", views, 1, max_views);
    return {std::int64_t{poses.count} * marker_count, {earlier}};
  }

  void on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state, Batch::ConstView poses,
               const PersonCues& cues, Batch::ConstView earlier, Batch::View costs) const {
    ON_BEST_ISA(host::score_keypoints, model, state, poses.data, poses.count, cues, views, earlier.data,
                costs.data);
  }

  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> poses, OnDevice<Record<PersonCues>> cues, OnDevice<Batch> earlier,
                 OnDevice<Batch> costs) const {
    const int stride = poses.shape.stride();
    device.launch(kernel_file("person_cues.cl"), "score_keypoints",
                  Grid::covering({stride, marker_count}, {8, marker_count}), model, state, poses, stride,
                  cues, views, earlier, costs);
  }
};

/// `AimViews` for the network's masks, which lie one below the other.
struct AimMasks {
  static constexpr auto name = "aim_masks";
  static constexpr auto agreement = AimViews::agreement;

  Vec3 up{0, 0, 1};
  int rows = aimed_side;

  [[nodiscard]] Plan<GreyImage, Array<Aim>> plan(Size masks, int cameras, NoShape /*state*/,
                                                 NoShape /*cues*/) const {
    require_range(name, "the number of cameras", cameras, 1, max_views);
    require_same_size(name, masks, {landmark_side, cameras * landmark_side});
    require_range(name, "rows", rows, 8, aimed_side);
    const Size size{aimed_side, cameras * rows};
    return {size.area(), {size, cameras}};
  }

  void on_host(HostContext& /*host*/, GreyImage::ConstView masks, std::span<const Camera> cameras,
               const BodyState& state, const PersonCues& cues, GreyImage::View aimed,
               std::span<Aim> aims) const {
    ON_BEST_ISA(host::aim_masks, masks.data, cameras, state, cues, std::array{up.x, up.y, up.z}, aimed,
                aims.data());
  }

  void on_device(DeviceContext& device, OnDevice<GreyImage> masks, OnDevice<Array<Camera>> cameras,
                 OnDevice<Record<BodyState>> state, OnDevice<Record<PersonCues>> cues,
                 OnDevice<GreyImage> aimed, OnDevice<Array<Aim>> aims) const {
    device.launch(kernel_file("person_cues.cl"), "aim_masks", {{rows, cameras.shape}, {64, 1}}, masks,
                  cameras, state, cues, up, rows, aimed, aims);
  }
};

/// Marks as unseen the aimed pixels that other people may cover, since those tell nothing of this one.
struct HideOthers {
  static constexpr auto name = "hide_others";
  static constexpr auto agreement = Agreement::statistical(0, 0.999);

  [[nodiscard]] static Plan<GreyImage> plan(Size aimed, int aims, NoShape /*cues*/) {
    require_same_size(name, aimed, {aimed_side, aimed.height / aims * aims});
    return {aimed.area(), {aimed}};
  }

  static void on_host(HostContext& /*host*/, GreyImage::ConstView aimed, std::span<const Aim> aims,
                      const PersonCues& cues, GreyImage::View shown) {
    ON_BEST_ISA(host::hide_others, aimed, aims, cues, shown);
  }

  static void on_device(DeviceContext& device, OnDevice<GreyImage> aimed, OnDevice<Array<Aim>> aims,
                        OnDevice<Record<PersonCues>> cues, OnDevice<GreyImage> shown) {
    const int rows = aimed.shape.height / aims.shape;
    device.launch(kernel_file("person_cues.cl"), "hide_others", {{rows, aims.shape}, {64, 1}}, aimed, aims,
                  cues, rows, shown);
  }
};

}  // namespace marey::ops
