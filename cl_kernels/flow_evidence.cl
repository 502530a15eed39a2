#include "cl_kernels/math/flow_evidence.h"
#include "cl_kernels/math/pyramid.h"

kernel void weigh_by_flow(global const uchar* previous, global const uchar* current, PyramidLevel level,
                          global const CameraMotion* camera, global const CameraMotion* earlier_camera,
                          global const float* field, FieldLayout layout, global const uchar* differences,
                          global const uchar* carried, global uchar* evidence) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * level.width + x;
  if (x >= level.width || y >= level.height) return;
  const Shift flow = {field[y * layout.pitch + x], field[(layout.height + y) * layout.pitch + x]};
  evidence[at] = camera->status == camera_unknown
                     ? 0
                     : flow_evidence(previous + level.offset, carried, level.width, level.height,
                                     current[level.offset + at], differences[at], flow,
                                     warp_point(previous_from_current(*camera, layout.level), x, y), x, y,
                                     camera->gain, fresh_share(*earlier_camera));
}
