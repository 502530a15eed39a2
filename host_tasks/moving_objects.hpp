// The host bodies that gather evidence of moving objects. Each stands in the file named like its kernel.
#pragma once

#include "cl_kernels/records/moving_objects.h"
#include "host_tasks/flow.hpp"
#include "marey/masks.hpp"

namespace marey::host {

/// A frame, the one before it, and the objects that were in that.
struct FrameStep {
  Pyramid::ConstView previous, current;
  const CameraMotion& camera;
  BitMask::ConstView last_mask;
};

template <Isa>
KeyFrames keep_key_frames(ImageView<const uchar> frame, int fine_level, const CameraMotion& camera,
                          const KeyFrames& keys, const uchar* images, uchar* next_images);

template <Isa>
void fine_changes(FrameStep step, const KeyFrames& keys, const uchar* key_images, const uchar* overlays,
                  MotionRules rules, ImageView<uchar> changes);

template <Isa>
void survey_motion(FrameStep step, int level, Field field, const uchar* changes, const uchar* allowed,
                   MotionSurvey& survey);

/// An image of cells for each.
template <class Byte>
struct CarriedEvidence {
  Byte *evidence, *overlays;
};

template <Isa>
void weigh_motion(FrameStep step, bool is_fresh, Field field, const uchar* changes, const uchar* allowed,
                  const MotionSurvey& survey, CarriedEvidence<const uchar> before, MotionRules rules,
                  CarriedEvidence<uchar> after, ImageView<uchar> labels, ImageView<float> priors);

}  // namespace marey::host
