#include "cl_kernels/math/kinematics.h"

// An item places one ball of one particle.
kernel void place_parts(global const BodyModel* model, global const BodyState* state,
                        global const float* particles, int stride, global float* spheres) {
  const int particle = get_global_id(0), ball = get_global_id(1);
  if (particle >= stride) return;
  const Posed body = {state, particles + particle, stride};
  store_sphere(spheres + particle, stride, ball, ball_in_world(model, ball, body));
}
