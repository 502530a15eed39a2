// The steps that gather evidence of moving objects. Each takes the previous and the current frame's pyramid,
// the camera's motion between them, and the previous frame's objects. Flow leads from the current frame to
// the previous.
#pragma once

#include "engine/ops/pyramid_pair.hpp"
#include "host_tasks/moving_objects.hpp"

namespace marey::ops {

inline Size key_frames_shape(Size frame, int fine_level) {
  const Size size = PyramidShape{frame}.size_at(fine_level);
  return {size.width, key_frame_count * size.height};
}

/// Throws unless the frames have the cells' level, and the mask and the other images have a pixel for each
/// cell.
inline Size require_cells(const char* task, PyramidShape previous, PyramidShape current, int level,
                          std::initializer_list<Size> images) {
  require_same_size(task, previous.size, current.size);
  require_range(task, "the level", level, 0, std::min(previous.levels, current.levels));
  for (const Size size : images) require_same_size(task, size, current.size_at(level));
  return current.size_at(level);
}

/// Follows the key frames into this frame, and makes it one if that is due. Their images lie below each
/// other.
struct KeepKeyFrames {
  static constexpr auto name = "key_frames";
  static constexpr auto agreement = Agreement::bounded(0.01);

  int fine_level = 0;

  [[nodiscard]] Plan<Record<KeyFrames>, GreyImage> plan(PyramidShape frame, NoShape /*camera*/,
                                                        NoShape /*keys*/, Size images) const {
    require_range(name, "the level", fine_level, 0, frame.levels);
    require_same_size(name, images, key_frames_shape(frame.size, fine_level));
    return {images.area(), {NoShape{}, images}};
  }

  void on_host(HostContext& /*host*/, Pyramid::ConstView frame, const CameraMotion& camera,
               const KeyFrames& keys, GreyImage::ConstView images, KeyFrames& next,
               GreyImage::View next_images) const {
    next = ON_BEST_ISA(host::keep_key_frames, frame[fine_level], fine_level, camera, keys, images.data,
                       next_images.data);
  }

  void on_device(DeviceContext& device, OnDevice<Pyramid> frame, OnDevice<Record<CameraMotion>> camera,
                 OnDevice<Record<KeyFrames>> keys, OnDevice<GreyImage> images,
                 OnDevice<Record<KeyFrames>> next, OnDevice<GreyImage> next_images) const {
    const math::PyramidLevel fine = level_of(frame.shape, fine_level);
    device.launch(kernel_file(device, "fine_changes.cl"), "keep_key_frames",
                  Grid::in_any_groups(pieces(fine.width * fine.height, 16), 256), frame, fine, fine_level,
                  camera, keys, images, next, next_images);
  }
};

/// How far each cell differs from both key frames, in grey levels, or `pinned_detail`. It takes the last
/// overlay states, since nothing was seen behind an overlay.
struct FindFineChanges {
  static constexpr auto name = "fine_changes";
  static constexpr auto agreement = Agreement::statistical(1, 0.995);

  MotionRules rules{};

  [[nodiscard]] Plan<GreyImage> plan(PyramidShape previous, PyramidShape current, NoShape /*camera*/,
                                     Size last_mask, NoShape /*keys*/, Size key_images, Size overlays) const {
    require_range(name, "the fine level", rules.fine_level, 0, rules.level);
    require_same_size(name, key_images, key_frames_shape(current.size, rules.fine_level));
    const Size cells = require_cells(name, previous, current, rules.level, {last_mask, overlays});
    return {cells.area(), {cells}};
  }

  void on_host(HostContext& /*host*/, Pyramid::ConstView previous, Pyramid::ConstView current,
               const CameraMotion& camera, BitMask::ConstView last_mask, const KeyFrames& keys,
               GreyImage::ConstView key_images, GreyImage::ConstView overlays,
               GreyImage::View changes) const {
    ON_BEST_ISA(host::fine_changes, {previous, current, camera, last_mask}, keys, key_images.data,
                overlays.data, rules, changes);
  }

  void on_device(DeviceContext& device, OnDevice<Pyramid> previous, OnDevice<Pyramid> current,
                 OnDevice<Record<CameraMotion>> camera, OnDevice<BitMask> last_mask,
                 OnDevice<Record<KeyFrames>> keys, OnDevice<GreyImage> key_images,
                 OnDevice<GreyImage> overlays, OnDevice<GreyImage> changes) const {
    device.launch(kernel_file(device, "fine_changes.cl"), "fine_changes",
                  Grid::in_any_groups(changes.shape, {16, 8}), previous, current,
                  level_of(current.shape, rules.level), level_of(current.shape, rules.fine_level), camera,
                  keys, key_images, last_mask, overlays, rules, changes);
  }
};

struct SurveyMotion {
  static constexpr auto name = "survey_motion";
  static constexpr auto agreement = Agreement::bounded(0.02);

  int level = 0;

  [[nodiscard]] Plan<Record<MotionSurvey>> plan(PyramidShape previous, PyramidShape current,
                                                NoShape /*camera*/, Size last_mask, FieldShape field,
                                                Size changes, Size allowed) const {
    require_same_size(name, field.frame, current.size);
    return {require_cells(name, previous, current, level, {last_mask, changes, allowed}).area(), {}};
  }

  void on_host(HostContext& /*host*/, Pyramid::ConstView previous, Pyramid::ConstView current,
               const CameraMotion& camera, BitMask::ConstView last_mask, FlowField::ConstView field,
               GreyImage::ConstView changes, GreyImage::ConstView allowed, MotionSurvey& survey) const {
    ON_BEST_ISA(host::survey_motion, {previous, current, camera, last_mask}, level, field, changes.data,
                allowed.data, survey);
  }

  void on_device(DeviceContext& device, OnDevice<Pyramid> /*previous*/, OnDevice<Pyramid> current,
                 OnDevice<Record<CameraMotion>> camera, OnDevice<BitMask> last_mask,
                 OnDevice<FlowField> field, OnDevice<GreyImage> changes, OnDevice<GreyImage> allowed,
                 OnDevice<Record<MotionSurvey>> survey) const {
    device.launch(kernel_file("motion_survey.cl"), "survey_motion", Grid::of_groups(1, 256), current,
                  level_of(current.shape, level), level, camera, field, field.shape.layout(), last_mask,
                  changes, allowed, survey);
  }
};

/// Takes and gives each cell's evidence and its overlay state. Also gives its label for the colour model, and
/// its prior gain for the cut.
struct WeighMotion {
  static constexpr auto name = "weigh_motion";
  static constexpr std::array agreement{Agreement::statistical(1, 0.995), Agreement::statistical(0, 0.995),
                                        Agreement::statistical(1, 0.995),
                                        Agreement::statistical(0.01, 0.995)};

  MotionRules rules{};

  [[nodiscard]] Plan<GreyImage, GreyImage, GreyImage, Image<float>> plan(
      PyramidShape previous, PyramidShape current, NoShape /*camera*/, Size last_mask, FieldShape field,
      Size changes, Size allowed, NoShape /*survey*/, NoShape /*keys*/, Size evidence, Size overlays) const {
    require_same_size(name, field.frame, current.size);
    const Size cells = require_cells(name, previous, current, rules.level,
                                     {last_mask, changes, allowed, evidence, overlays});
    return {cells.area(), {cells, cells, cells, cells}};
  }

  void on_host(HostContext& /*host*/, Pyramid::ConstView previous, Pyramid::ConstView current,
               const CameraMotion& camera, BitMask::ConstView last_mask, FlowField::ConstView field,
               GreyImage::ConstView changes, GreyImage::ConstView allowed, const MotionSurvey& survey,
               const KeyFrames& keys, GreyImage::ConstView evidence, GreyImage::ConstView overlays,
               GreyImage::View next_evidence, GreyImage::View next_overlays, GreyImage::View labels,
               ImageView<float> priors) const {
    ON_BEST_ISA(host::weigh_motion, {previous, current, camera, last_mask}, keys.age == 1, field,
                changes.data, allowed.data, survey, {evidence.data, overlays.data}, rules,
                {next_evidence.data, next_overlays.data}, labels, priors);
  }

  void on_device(DeviceContext& device, OnDevice<Pyramid> previous, OnDevice<Pyramid> current,
                 OnDevice<Record<CameraMotion>> camera, OnDevice<BitMask> last_mask,
                 OnDevice<FlowField> field, OnDevice<GreyImage> changes, OnDevice<GreyImage> allowed,
                 OnDevice<Record<MotionSurvey>> survey, OnDevice<Record<KeyFrames>> keys,
                 OnDevice<GreyImage> evidence, OnDevice<GreyImage> overlays,
                 OnDevice<GreyImage> next_evidence, OnDevice<GreyImage> next_overlays,
                 OnDevice<GreyImage> labels, OnDevice<Image<float>> priors) const {
    device.launch(kernel_file("motion_evidence.cl"), "weigh_motion", per_pixel(labels.shape), previous,
                  current, level_of(current.shape, rules.level), camera, keys, field, field.shape.layout(),
                  last_mask, changes, allowed, survey, evidence, overlays, rules, next_evidence,
                  next_overlays, labels, priors);
  }
};

}  // namespace marey::ops
