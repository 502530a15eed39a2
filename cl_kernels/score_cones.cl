// The P-APF paper's three most parallel tasks. As in the paper, a group scores one particle, with an item for
// each cone in each view, or for each of its two sides.
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/cones.h"

kernel void project_cones(global const float* spheres, int stride, int parts, global const Aim* aims,
                          global float* cones) {
  const int particle = get_global_id(0), cone = get_global_id(1), part = cone % parts;
  if (particle >= stride) return;
  global const Aim* aim = aims + cone / parts;
  store_cone(cones + particle, stride, cone,
             aimed_disc(aim, load_sphere(spheres + particle, stride, 2 * part)),
             aimed_disc(aim, load_sphere(spheres + particle, stride, 2 * part + 1)));
}

// SIDES is 1 for the silhouette's likelihood, and 2 for the edges'.
kernel_of(GROUP, 1) void score_cones(global const float* cones, int stride, int parts, int views,
                                     global const uchar* cues, float weight,
                                     global const float* earlier_costs, global float* costs) {
  local int scratch[SCAN_SCRATCH];
  const int particle = group_index(0);
  int sum = 0;
  for (int i = get_local_id(0); i < views * parts * SIDES; i += GROUP) {
    const int cone = i / SIDES;
    global const uchar* cue = cues + cone / parts * aimed_side * aimed_side;
    const ConeEnd a = load_cone_end(cones + particle, stride, cone, 0),
                  b = load_cone_end(cones + particle, stride, cone, 1);
    sum += SIDES == 1 ? silhouette_error(cue, a, b) : edge_error(cue, a, b, i % 2 ? 1.0f : -1.0f);
  }
  group_scan(sum, &sum, scratch);
  if (get_local_id(0) == 0) costs[particle] = earlier_costs[particle] + weight * sum;
}
