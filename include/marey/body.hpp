// Following a person through the silhouettes of calibrated views, as a part of one's own graph.
// Lengths are in metres, in the cameras' world.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "marey/body_state.h"
#include "marey/camera.hpp"
#include "marey/engine.hpp"
#include "marey/pyramid.hpp"

namespace marey {

inline constexpr std::array joint_names{"pelvis",      "neck",       "head_top",       "left_shoulder",
                                        "left_elbow",  "left_wrist", "right_shoulder", "right_elbow",
                                        "right_wrist", "left_hip",   "left_knee",      "left_ankle",
                                        "right_hip",   "right_knee", "right_ankle"};

/// In the order of `joint_names`. A joint that is not known is NaN.
using Joints = std::array<Vec3, joint_names.size()>;

enum class BodyKind {
  capsules,  ///< 20 tapered capsules, 35 degrees of freedom.
  cones,     ///< The P-APF paper's 10 truncated cones, 31 degrees of freedom.
  cuboids,   ///< The PSO paper's 11 cuboids, 26 degrees of freedom.
};

enum class BodyCost {
  spans,  ///< Two-way overlap of the body and the silhouettes.
  paper,  ///< The P-APF paper's: points sampled on the body, against the silhouettes and against edges.
};

enum class BodySearch {
  annealed,      ///< The paper's annealed particle filter.
  crossover,     ///< The same with noise from the particles' own spread, and limbs swapped between them.
  limbs,         ///< Many small batches: the whole body, the trunk, each limb, and a refinement.
  synchronous,   ///< A particle swarm that updates its global best once in each iteration.
  asynchronous,  ///< A swarm that moves in waves, and updates its global best after each wave.
};

struct BodyTrackerOptions {
  BodyKind model = BodyKind::capsules;
  BodyCost cost = BodyCost::spans;
  BodySearch search = BodySearch::crossover;  ///< Best on a GPU; `limbs` is faster on a CPU.
  int particles = 0;                          ///< In each layer; 0 is the search's default.
  int layers = 0;    ///< Of annealing, or a swarm's iterations; 0 is the search's default.
  Vec3 up{0, 0, 1};  ///< The world's vertical, roughly.
};

struct BodyPose {
  Joints joints;

  /// Intersection over union of the body and the silhouettes. Good fits have 0.8 and more.
  float confidence;

  /// The body is not on the person. Find a first pose again, and set the state to it.
  bool is_lost;
};

struct BodyValues {
  Value<Record<BodyState>> state;  ///< Set it before the first frame. Until then every pose is lost.
  Value<Record<BodyPose>> pose;
};

/// Takes a silhouette for each camera, of that camera's size and white on black.
BodyValues add_body_tracker(Graph& graph, const std::vector<Value<GreyImage>>& silhouettes,
                            const std::vector<Camera>& cameras, const BodyTrackerOptions& options = {});

struct FirstPoseOptions {
  BodyKind model = BodyKind::capsules;  ///< The same as the tracker's.
  std::optional<float> height_m{};      ///< Measured if not given. One camera needs it.
  std::optional<Vec3> up{};             ///< Estimated if not given.
  unsigned int seed = 0;
};

struct FirstPose {
  int frame;        ///< The index of the given frame that tracking starts with.
  BodyState state;  ///< Pose, speed and shape, for `BodyValues::state`.
  Vec3 up;          ///< For `BodyTrackerOptions::up`.
  float height_m;
};

/// Finds a person, and fits the body's shape to them. `frames` are consecutive, each with a silhouette for
/// every camera. One frame will do, but a dozen tell front from back more surely. Returns nothing if no
/// person explains them, and throws if one does only at an implausible size.
std::optional<FirstPose> find_first_pose(const Engine& engine,
                                         const std::vector<std::vector<GreyImage::ConstView>>& frames,
                                         const std::vector<Camera>& cameras,
                                         const FirstPoseOptions& options = {});

/// A state at rest whose pose and bone lengths fit these joints. It needs both hips and both shoulders.
BodyState state_from_joints(const Joints& joints, BodyKind model = BodyKind::capsules);

}  // namespace marey
