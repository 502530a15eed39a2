#include "cl_kernels/math/motion_evidence.h"

kernel void weigh_motion(global const uchar* previous, global const uchar* current, PyramidLevel cells,
                         global const CameraMotion* camera, global const KeyFrames* keys,
                         global const float* field, FieldLayout layout, global const int* last_mask,
                         global const uchar* changes, global const uchar* allowed,
                         global const MotionSurvey* survey, global const uchar* evidence,
                         global const uchar* overlays, MotionRules rules, global uchar* next_evidence,
                         global uchar* next_overlays, global uchar* labels, global float* priors) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * cells.width + x;
  if (x >= cells.width || y >= cells.height) return;
  const MovingCells moving = {cells, rules.level, previous_from_current(*camera, rules.level),
                              field, layout,      last_mask};
  const EvidenceSources from = {
      previous + cells.offset, current + cells.offset, changes, allowed, evidence, overlays};
  BorderLayer layers[border_layers];
  UNROLL for (int i = 0; i < border_layers; ++i) layers[i] = survey->layers[i];
  const CellVerdict verdict =
      camera->status == camera_unknown
          ? no_verdict(x)
          : weigh_cell(x, y, moving, from, survey, layers, camera->gain, keys->age == 1, rules);
  next_evidence[at] = verdict.evidence;
  next_overlays[at] = verdict.overlay;
  labels[at] = verdict.label;
  priors[at] = verdict.prior;
}
