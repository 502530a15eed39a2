// The host bodies of the body tracker's operations. Lanes run across particles, or along rows of pixels.
#pragma once

#include <array>
#include <span>

#include "cl_kernels/records/body.h"
#include "cl_kernels/records/person_cues.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

template <Isa>
void aim_views(const uchar* images, std::span<const Camera> cameras, const BodyState& state,
               std::array<float, 3> up, ImageView<uchar> aimed, Aim* aims);

template <Isa>
void aim_masks(const uchar* masks, std::span<const Camera> cameras, const BodyState& state,
               const PersonCues& cues, std::array<float, 3> up, ImageView<uchar> aimed, Aim* aims);

template <Isa>
void hide_others(ImageView<const uchar> aimed, std::span<const Aim> aims, const PersonCues& cues,
                 ImageView<uchar> shown);

template <Isa>
void score_keypoints(const BodyModel& model, const BodyState& state, const float* particles, int count,
                     const PersonCues& cues, int views, const float* earlier_costs, float* costs);

template <Isa>
void span_tables(ImageView<const uchar> aimed, int* tables);

template <Isa>
void edge_distances(ImageView<const uchar> silhouettes, ImageView<const uchar> greys,
                    ImageView<uchar> distances);

template <Isa>
void propose(const BodyModel& model, const BodyState& state, Proposal how, const float* old_particles,
             const float* old_costs, const int* survivors, int old_count, float* particles);

template <Isa>
void place_parts(const BodyModel& model, const BodyState& state, const float* particles, int count,
                 float* spheres);

template <Isa>
void check_poses(const BodyModel& model, const BodyState& state, PosePrior prior, const float* particles,
                 const float* spheres, int count, float* costs);

template <Isa>
void score_arm_edges(const BodyModel& model, const float* spheres, int count, std::span<const Camera> cameras,
                     const uchar* colours, const float* earlier_costs, float* costs);

template <Isa>
void score_spans(HostContext& host, const float* spheres, int count, Range particles, int parts, bool cuboids,
                 std::span<const Aim> aims, const int* tables, int rows, const float* earlier_costs,
                 float* costs);

template <Isa>
void project_cones(const float* spheres, int count, int parts, std::span<const Aim> aims, float* cones);

/// `sides` is 1 for the silhouette's likelihood, and 2 for the edges'.
template <Isa>
void score_cones(const float* cones, int count, int parts, int views, const uchar* cues, int sides,
                 float weight, const float* earlier_costs, float* costs);

template <Isa>
void resample(HostContext& host, const float* costs, int count, float survival, int* survivors);

template <Isa>
void move_swarm(const BodyModel& model, const BodyState& state, SwarmStep how, const float* old_poses,
                const float* costs, const float* old_memory, const float* leader, int count, float* poses,
                float* memory);

template <Isa>
void choose_leader(const float* poses, const float* costs, int count, int dofs, const float* old_leader,
                   float old_cost, float* leader, float* cost);

template <Isa>
void count_fit(const BodyModel& model, const float* spheres, std::span<const Aim> aims,
               ImageView<const uchar> aimed, FitCounts* bands);

template <Isa>
void estimate_pose(const BodyState& state, const float* particles, const int* survivors, int count, int dofs,
                   bool averages, BodyState& next, float* estimate);

template <Isa>
void project_skeleton(const float* spheres, int parts, bool cuboids, std::span<const Camera> cameras,
                      DrawnPart* drawn);

}  // namespace marey::host
