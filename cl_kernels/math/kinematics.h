// Forward kinematics: from a body's pose and shape to its parts in the world.
//
// A batch of particles is stored value by value, `stride` floats apart, so that neighbouring lanes and
// work-items read neighbouring floats. Its spheres are stored the same way, four floats each.
#pragma once

#include "cl_kernels/math/projection.h"

MATH_BEGIN

MATH int particle_stride(int count) { return (count + 15) & ~15; }

MATH int ball_count(GLOBAL const BodyModel* model) { return (model->cuboids ? 4 : 2) * model->part_count; }

/// A particle, which has its own pose and shares the state's shape.
typedef struct {
  GLOBAL const BodyState* state;
  GLOBAL const float* pose;
  int stride;
} Posed;

MATH real term_value(Term term, Posed body) {
  if (term.value >= pose_slots) return splat(term.factor * body.state->values[term.value]);
  return term.factor * load(body.pose + term.value * body.stride);
}

MATH Vec3 term_vector(GLOBAL const Term* terms, Posed body) {
  return vec3(term_value(terms[0], body), term_value(terms[1], body), term_value(terms[2], body));
}

typedef struct {
  Quaternion turn;
  Vec3 shift;
} Rigid;

MATH Vec3 moved_by(Rigid motion, Vec3 point) { return plus(rotated(motion.turn, point), motion.shift); }

MATH Rigid followed_by(Rigid first, Rigid second) {
  const Rigid both = {product(second.turn, first.turn), moved_by(second, first.shift)};
  return both;
}

MATH Rigid parent_from_joint(GLOBAL const BodyModel* model, int index, Posed body) {
  GLOBAL const Joint* joint = model->joints + index;
  const Quaternion rest = shared_quaternion(index == 0 ? body.state->root : joint->rest);
  const Rigid motion = {product(rest, swing_and_twist(term_vector(joint->angles, body))),
                        term_vector(joint->offset, body)};
  return motion;
}

/// All joints' frames, computed from the root down. Use it to place many balls.
MATH void world_from_joints(GLOBAL const BodyModel* model, Posed body, Rigid* frames) {
  frames[0] = parent_from_joint(model, 0, body);
  for (int joint = 1; joint < model->joint_count; ++joint) {
    frames[joint] = followed_by(parent_from_joint(model, joint, body), frames[model->joints[joint].parent]);
  }
}

MATH Sphere ball_in_frames(GLOBAL const Ball* ball, Posed body, const Rigid* frames) {
  const Sphere sphere = {moved_by(frames[ball->joint], term_vector(ball->centre, body)),
                         term_value(ball->radius, body)};
  return sphere;
}

/// Places one ball by walking up to the root, which needs no array of frames.
MATH Sphere ball_in_world(GLOBAL const BodyModel* model, int index, Posed body) {
  GLOBAL const Ball* ball = model->balls + index;
  Sphere sphere = {term_vector(ball->centre, body), term_value(ball->radius, body)};
  for (int joint = ball->joint; joint >= 0; joint = model->joints[joint].parent) {
    sphere.centre = moved_by(parent_from_joint(model, joint, body), sphere.centre);
  }
  return sphere;
}

MATH void store_sphere(GLOBAL float* spheres, int stride, int ball, Sphere sphere) {
  GLOBAL float* at = spheres + 4 * ball * stride;
  store(at, sphere.centre.x);
  store(at + stride, sphere.centre.y);
  store(at + 2 * stride, sphere.centre.z);
  store(at + 3 * stride, sphere.radius);
}

MATH Sphere load_sphere(GLOBAL const float* spheres, int stride, int ball) {
  GLOBAL const float* at = spheres + 4 * ball * stride;
  const Sphere sphere = {vec3(load(at), load(at + stride), load(at + 2 * stride)), load(at + 3 * stride)};
  return sphere;
}

/// A cone has flat ends. They lie this many radii beyond its balls' centres, which gives it the area of
/// the capsule over the same balls.
#define CONE_OVERHANG 0.785f

MATH_END
