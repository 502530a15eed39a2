#include "cl_kernels/math/flow_field.h"

kernel void resample_flow(global const float* from, FieldLayout from_layout, float max_flow, global float* to,
                          FieldLayout layout) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= layout.width || y >= layout.height) return;
  const Shift flow = field_at(from, from_layout, layout.level, x, y);
  to[y * layout.pitch + x] = clamp(flow.u, -max_flow, max_flow);
  to[(layout.height + y) * layout.pitch + x] = clamp(flow.v, -max_flow, max_flow);
}

kernel void expand_flow(global const float* from, FieldLayout layout, global float2* to, int width,
                        int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const Shift flow = field_at(from, layout, 0, x, y);
  to[y * width + x] = (float2)(flow.u, flow.v);
}

kernel void check_flow(global const float2* ahead, global const float* back, int width, int height,
                       global uchar* valid) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const Shift flow = {ahead[y * width + x].x, ahead[y * width + x].y};
  valid[y * width + x] = is_consistent(flow, back, width, height, x, y) ? 255 : 0;
}
