// The steps of background subtraction. Their frames have a pixel for each cell.
#pragma once

#include "cl_kernels/math/scene.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/background.hpp"
#include "marey/background.hpp"

namespace marey::ops {

/// Its planes lie below each other.
using BackgroundModel = Image<int>;

inline BackgroundLayout background_layout(Size cells) {
  const int side = std::min(cells.width, cells.height), margin = side / 10;
  return {cells.width,
          cells.height,
          margin,
          16 * pieces(cells.width + 2 * margin, 16),
          cells.height + 2 * margin,
          std::clamp((side + 30) / 60, 1, 28)};
}

inline Size background_model_shape(Size cells) {
  const BackgroundLayout layout = background_layout(cells);
  return {layout.pitch, background_planes * layout.rows};
}

/// Finds a frame's shift and exposure against the model, and whether it shows that scene. It looks only where
/// `allowed` is not 0, and takes its own last result.
struct JudgeScene {
  static constexpr auto name = "scene";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  [[nodiscard]] static Plan<Record<SceneState>> plan(Size frame, Size allowed, Size model, NoShape /*last*/) {
    require_same_size(name, frame, allowed);
    require_same_size(name, model, background_model_shape(frame));
    return {frame.area(), {}};
  }

  static void on_host(HostContext& host, ColourImage::ConstView frame, GreyImage::ConstView allowed,
                      BackgroundModel::ConstView model, const SceneState& last, SceneState& scene) {
    scene = ON_BEST_ISA(host::judge_scene, host, reinterpret_cast<const uchar*>(frame.data), allowed.data,
                        model.data, background_layout(frame.size), last);
  }

  static void on_device(DeviceContext& device, OnDevice<ColourImage> frame, OnDevice<GreyImage> allowed,
                        OnDevice<BackgroundModel> model, OnDevice<Record<SceneState>> last,
                        OnDevice<Record<SceneState>> scene) {
    const Program program = kernel_file("scene.cl");
    const BackgroundLayout layout = background_layout(frame.shape);
    const Size thumbnail{math::thumbnail_width(layout), math::thumbnail_height(layout)};
    const int fine_shifts = math::fine_side(layout) * math::fine_side(layout);
    const auto thumbnails = device.scratch<uchar>(2 * thumbnail.area());
    const auto keys = device.scratch<int>(math::coarse_shifts + fine_shifts);
    device.launch(program, "make_thumbnails", Grid::in_any_groups(thumbnail, {32, 2}), frame, model, layout,
                  last, thumbnails);
    device.launch(program, "try_coarse_shifts", Grid::of_groups(math::coarse_shifts, 256), thumbnails, layout,
                  keys);
    device.launch(program, "try_fine_shifts", Grid::of_groups(fine_shifts, 256), frame, model, layout, last,
                  keys);
    device.launch(program, "judge_scene", Grid::of_groups(1, 256), frame, allowed, model, layout, last, keys,
                  scene);
  }
};

/// Gives each cell's weak, strong and fresh evidence of foreground, and the model after this frame. It takes
/// the last frame's objects, and those of them that moved, so as not to learn them.
struct AdaptBackground {
  static constexpr auto name = "background";
  /// For the evidence, and for the model, whose words hold several numbers.
  static constexpr std::array agreement{Agreement::statistical(1, 0.99), Agreement::statistical(1, 0.99),
                                        Agreement::statistical(1, 0.99), Agreement::statistical(0, 0.99)};

  BackgroundRules rules{BackgroundOptions().history_frames, 1};

  [[nodiscard]] Plan<GreyImage, GreyImage, GreyImage, BackgroundModel> plan(Size frame, Size last_mask,
                                                                            Size last_moving, Size model,
                                                                            NoShape /*scene*/) const {
    require_range(name, "the history", rules.history, 2, BackgroundOptions::max_history);
    require_same_size(name, frame, last_mask);
    require_same_size(name, frame, last_moving);
    require_same_size(name, model, background_model_shape(frame));
    return {frame.area(), {frame, frame, frame, model}};
  }

  void on_host(HostContext& /*host*/, ColourImage::ConstView frame, BitMask::ConstView last_mask,
               BitMask::ConstView last_moving, BackgroundModel::ConstView model, const SceneState& scene,
               GreyImage::View weak, GreyImage::View strong, GreyImage::View fresh,
               BackgroundModel::View next_model) const {
    ON_BEST_ISA(host::learn_background, reinterpret_cast<const uchar*>(frame.data),
                reinterpret_cast<const int*>(last_mask.words),
                reinterpret_cast<const int*>(last_moving.words), model.data, background_layout(frame.size),
                scene, rules, weak, strong, fresh, next_model.data);
  }

  void on_device(DeviceContext& device, OnDevice<ColourImage> frame, OnDevice<BitMask> last_mask,
                 OnDevice<BitMask> last_moving, OnDevice<BackgroundModel> model,
                 OnDevice<Record<SceneState>> scene, OnDevice<GreyImage> weak, OnDevice<GreyImage> strong,
                 OnDevice<GreyImage> fresh, OnDevice<BackgroundModel> next_model) const {
    const BackgroundLayout layout = background_layout(frame.shape);
    device.launch(kernel_file(device, "background.cl"), "learn_background",
                  per_pixel({layout.pitch, layout.rows}).costing(4000), frame, last_mask, last_moving, model,
                  layout, scene, rules, weak, strong, fresh, next_model);
  }
};

}  // namespace marey::ops
