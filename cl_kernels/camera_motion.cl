#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/camera_motion.h"

// One group for each hypothesis.
kernel_of(GROUP, 1) void score_hypotheses(global const List* tracks, CameraFit fit,
                                          global Homography* hypotheses, global int* votes) {
  local Homography shared;
  local int scratch[SCAN_SCRATCH];
  if (get_local_id(0) == 0)
    shared = camera_hypothesis(ITEMS(const Track, tracks), tracks->count, fit, get_group_id(0));
  SYNC();
  const Homography m = shared;
  int sum = 0;
  for (uint i = get_local_id(0); i < tracks->count; i += GROUP) {
    const Track track = ITEMS(const Track, tracks)[i];
    const PointPair p = point_pair(track, fit);
    if (shows_motion(track)) sum += consensus_votes(transfer(m, p.x, p.y, p.u, p.v, fit));
  }
  group_scan(sum, &sum, scratch);
  if (get_local_id(0) == 0) {
    hypotheses[get_group_id(0)] = m;
    votes[get_group_id(0)] = sum;
  }
}

#define BATCH (camera_sum_count / 2)

kernel_of(GROUP, 1) void refine_winner(global const List* tracks, CameraFit fit,
                                       global const Homography* hypotheses, global const int* votes,
                                       global CameraMotion* camera) {
  local float scratch[SUM_SCRATCH(BATCH)] __attribute__((aligned(16)));
  local int max_votes, winner;
  const int item = get_local_id(0);

  // The first of the hypotheses with the most votes.
  if (item == 0) {
    max_votes = 0;
    winner = camera_hypotheses;
  }
  SYNC();
  for (int i = item; i < camera_hypotheses; i += GROUP) atomic_max(&max_votes, votes[i]);
  SYNC();
  for (int i = item; i < camera_hypotheses; i += GROUP) {
    if (votes[i] == max_votes) atomic_min(&winner, i);
  }
  SYNC();

  Homography m = hypotheses[winner];
  float sums[camera_sum_count];
  for (int round = 0; round < camera_refinements; ++round) {
    UNROLL for (int k = 0; k < camera_sum_count; ++k) sums[k] = 0.0f;
    for (uint i = item; i < tracks->count; i += GROUP) {
      const Track track = ITEMS(const Track, tracks)[i];
      const PointPair p = point_pair(track, fit);
      if (shows_motion(track)) add_to_normal_equations(sums, m, p.x, p.y, p.u, p.v, track.gain, fit);
    }
    group_sums(sums, BATCH, scratch, BATCH);
    group_sums(sums + BATCH, BATCH, scratch, BATCH);
    m = refined_camera(m, sums, fit);
  }
  if (item == 0) *camera = camera_result(m, sums, tracks->count, fit);
}
