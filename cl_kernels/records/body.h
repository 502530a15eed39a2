// The body model and the tracker's state, as plain structs. The tracker takes any body made of these.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/body_state.h"
#include "include/marey/camera.h"

RECORDS_BEGIN

enum { arm_parts = 3, trunk_parts = 4 };

enum { max_joints = 16, max_parts = 24, max_contacts = 12 };

/// The first six degrees of freedom are the root's, and the first shape value is the body's height.
enum { root_position = 0, root_turn = 3, root_dofs = 6, stature_value = pose_slots };

enum Limb { limb_trunk, limb_head, limb_left_arm, limb_right_arm, limb_left_leg, limb_right_leg, limb_count };

/// What a degree of freedom does to its limb.
enum DofRole {
  adjusts,
  aims_limb,      ///< It swings the upper arm or the thigh.
  aims_far_half,  ///< It moves the forearm or the shank, and leaves the elbow or the knee in place.
};

/// `factor` times one of the body's values.
typedef struct {
  int value;
  float factor;
} Term;

typedef struct {
  float least, most;
  float neutral;
  float spread;     ///< The scale of the search around its predicted value.
  float inertia;    ///< The share of its last step that is predicted to repeat.
  float stiffness;  ///< The cost of each squared radian away from neutral.
  int limb;
  int role;
} Dof;

/// Bones run along z. A joint turns by its rest rotation, then a swing about x and y, then a twist.
typedef struct {
  int parent;  ///< Comes earlier. The root is joint 0, and its rest rotation is in the state.
  Term offset[3];
  Term angles[3];
  float rest[4];  ///< w, x, y, z.
} Joint;

/// A sphere that moves with a joint. A part is the convex hull of two balls, or a cuboid between their
/// centres. Each cuboid has two more balls, on two sides of its first end, stored after all the others.
typedef struct {
  int joint;
  Term centre[3];
  Term radius;
} Ball;

typedef struct {
  int dof_count, joint_count, part_count, contact_count;
  int cuboids;
  Dof dofs[pose_slots];
  Joint joints[max_joints];
  Ball balls[2 * max_parts];
  int part_groups[max_parts];     ///< 1 to 4 for the forearms and shanks, and 0 for the rest.
  int contacts[max_contacts][2];  ///< Pairs of parts that must not pass through each other.
  int arms[2][arm_parts];         ///< `arms` and `trunk` list the parts that the arm-edge cue uses.
  int trunk[trunk_parts];
} BodyModel;

/// Each view is resampled into a virtual "aimed" camera: upright, undistorted, and pointed at the subject.
enum { aimed_side = 320 };

typedef struct {
  float rows[3][4];  ///< The aimed camera's pose: camera from world.
  float focal;
} Aim;

/// The value of an aimed pixel that the real camera does not see.
enum { unseen_pixel = 255 };

/// The cost of body outside the silhouette, in tenths of that of uncovered silhouette. With equal weights, a
/// forearm that matched by less than half would score better hidden inside the trunk.
enum { spill_tenths = 6 };

/// Edge distances are cut off here, in aimed pixels.
enum { edge_reach = 8 };

enum ProposalKind {
  around_prediction,
  around_survivors,
  around_best,
  around_mean,
  probe_steps,   ///< The best, then each degree of freedom a step up and a step down.
  newton_steps,  ///< After `probe_steps`: ever longer steps down the slope that they found.
};

/// How one batch of particles is drawn from the batch before it.
typedef struct {
  int kind;
  int count;
  uint limbs;        ///< A bit for each limb that moves.
  float noise;       ///< In units of each degree of freedom's spread.
  float difference;  ///< The weight of the difference between two survivors, which is added as noise too.
  int crosses;       ///< Half of the particles take whole limbs from other survivors.
  float reseeding;   ///< The share of particles that try one limb somewhere else, to win back a lost one.
  int clamps;        ///< Keeps values within their limits; otherwise `check_poses` rejects those outside.
  uint salt;         ///< Different for each batch of a frame.
} Proposal;

/// One move of a particle swarm.
typedef struct {
  float inertia;
  float own_pull, leader_pull;
  int remembers;  ///< 0 in a frame's first move, when the swarm has no memory yet.
  uint salt;
} SwarmStep;

/// The weights of the pose prior's penalties.
typedef struct {
  float per_contact;  ///< For each squared metre by which two parts sink into each other.
  float per_jump;     ///< For each squared spread away from the prediction.
  float per_strain;   ///< Times each degree of freedom's stiffness.
} PosePrior;

/// A part's balls projected into a real camera; only a cuboid has the last two. Out of view, its radii are 0.
typedef struct {
  float x[4], y[4], radius[2];
} DrawnPart;

/// The estimate's fit is counted on up to this many rows of each aimed view, in bands.
enum { fit_rows = 80, fit_band = 8, fit_bands = fit_rows / fit_band, judged_limbs = 4 };

/// Pixels of a forearm with its hand, or of a shank with its foot.
typedef struct {
  int area;
  int spilled;  ///< On what is clearly background.
  int alone;    ///< On foreground that no other part explains.
} LimbCounts;

typedef struct {
  int foreground, body;
  int seen;  ///< The body's pixels that lie within the real view.
  int both;
  LimbCounts limbs[judged_limbs];
} FitCounts;

RECORDS_END
