#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/camera_motion.h"
#include "cl_kernels/math/pyramid.h"

// A group has an item for each tile.

kernel_of(GROUP, 1) void weigh_tracks(global const List* tracks, CameraFit fit,
                                      global const CameraHistory* history, global Voter* voters) {
  local int counts[camera_tiles];
  local float weights[camera_tiles];
  const int item = get_local_id(0);
  counts[item] = 0;
  SYNC();
  for (uint i = item; i < tracks->count; i += GROUP) {
    const Track track = ITEMS(const Track, tracks)[i];
    if (shows_motion(track)) atomic_inc(counts + tile_of(track, fit));
  }
  SYNC();
  weights[item] = tile_weight(item, counts[item], history->dissent[item]);
  SYNC();
  for (uint i = item; i < tracks->count; i += GROUP) {
    const Track track = ITEMS(const Track, tracks)[i];
    voters[i] = voter_of(track, weights[tile_of(track, fit)], fit);
  }
}

// One group for each hypothesis.
kernel_of(GROUP, 1) void score_hypotheses(global const List* tracks, global const Voter* voters,
                                          CameraFit fit, global const CameraHistory* history,
                                          global Homography* hypotheses, global int* votes) {
  local Homography shared;
  local int scratch[SCAN_SCRATCH];
  local uint all_bits;
  const int index = group_index(0);
  if (get_local_id(0) == 0) {
    shared = camera_hypothesis(voters, tracks->count, fit, history, index);
    all_bits = 0;
  }
  SYNC();
  const Homography m = shared;
  int sum = 0;
  uint bits = 0;
  for (uint i = get_local_id(0); i < tracks->count; i += GROUP) {
    const Voter voter = voters[i];
    const Transfer t = transfer(m, voter.pair.x, voter.pair.y, voter.pair.u, voter.pair.v, fit);
    sum += area_votes(t, voter.weight);
    bits |= close_support(t) > 0.0f ? voter.tile_bits : 0;
  }
  atomic_or(&all_bits, bits);
  group_scan(sum, &sum, scratch);
  if (get_local_id(0) == 0) {
    hypotheses[index] = m;
    votes[index] = hypothesis_score(m, index, sum, all_bits, history, fit);
  }
}

#define BATCH (camera_sum_count / 2)

kernel_of(GROUP, 1) void refine_winner(global const List* tracks, global const Voter* voters, CameraFit fit,
                                       global const Homography* hypotheses, global const int* votes,
                                       global const uchar* previous, global const uchar* current,
                                       PyramidLevel level, int level_index, global const int* allowed_tiles,
                                       global const CameraHistory* history, global CameraMotion* camera,
                                       global CameraHistory* next) {
  local float scratch[SUM_SCRATCH(BATCH)] __attribute__((aligned(16)));
  local int max_votes, winner, checks, in_tile[camera_tiles], inliers_in_tile[camera_tiles];
  local TileCensus tiles;
  const int item = get_local_id(0);

  // The first of the hypotheses with the most votes.
  if (item == 0) {
    max_votes = checks = tiles.tracked = tiles.inlier_bits = 0;
    tiles.allowed = *allowed_tiles;
    winner = camera_hypotheses;
  }
  in_tile[item] = inliers_in_tile[item] = 0;
  SYNC();
  for (int i = item; i < camera_hypotheses; i += GROUP) atomic_max(&max_votes, votes[i]);
  SYNC();
  for (int i = item; i < camera_hypotheses; i += GROUP) {
    if (votes[i] == max_votes) atomic_min(&winner, i);
  }
  SYNC();

  // Refine it.
  Homography m = hypotheses[winner];
  CameraFit narrow = starting_fit(fit);
  float sums[camera_sum_count];
  for (int round = 0; round < camera_refinements; ++round) {
    UNROLL for (int k = 0; k < camera_sum_count; ++k) sums[k] = 0.0f;
    for (uint i = item; i < tracks->count; i += GROUP) {
      const PointPair p = voters[i].pair;
      add_to_normal_equations(sums, m, p.x, p.y, p.u, p.v, voters[i].weight, narrow);
    }
    group_sums(sums, BATCH, scratch, BATCH);
    group_sums(sums + BATCH, BATCH, scratch, BATCH);
    m = refined_camera(m, sums, fit);
    if (round + 1 < camera_refinements) narrow = narrowed_fit(fit, sums);
  }

  // Compare it with the simpler models, and see where its inliers lie.
  const Homography models[camera_models] = {simple_camera(shift_model, sums),
                                            simple_camera(similarity_model, sums),
                                            simple_camera(affine_model, sums), m};
  float verdict[verdict_sum_count];
  UNROLL for (int k = 0; k < verdict_sum_count; ++k) verdict[k] = 0.0f;
  for (uint i = item; i < tracks->count; i += GROUP) {
    const Voter voter = voters[i];
    if (voter.weight == 0.0f) continue;
    const PointPair p = voter.pair;
    atomic_inc(in_tile + voter.tile);
    if (add_to_verdict(verdict, models, p.x, p.y, p.u, p.v, voter.weight, voter.gain, narrow, fit))
      atomic_inc(inliers_in_tile + voter.tile);
  }
  group_sums(verdict, verdict_sum_count, scratch, BATCH);
  if (in_tile[item] > 0) {
    atomic_inc(&tiles.tracked);
    atomic_or(&tiles.inlier_bits, inlier_bits_of(item, in_tile[item], inliers_in_tile[item]));
  }
  SYNC();
  m = simplest_model(models, verdict, fit);
  CameraMotion result = camera_result(m, verdict, tracks->count, tiles, history, fit);

  // Check it against the frames.
  const Homography back = previous_from_current(result, level_index);
  int own_checks = 0;
  UNROLL for (int point = 0; point < check_points; point += GROUP) own_checks +=
      check_point(previous + level.offset, current + level.offset, level.width, level.height, back,
                  result.gain, point + item);
  atomic_add(&checks, own_checks);
  SYNC();
  result = checked_camera(result, checks);
  next->dissent[item] = result.status == camera_ok
                            ? next_dissent(history->dissent[item], in_tile[item], inliers_in_tile[item])
                            : 0.0f;
  if (item > 0) return;
  *camera = result;
  next->motion = result.status == camera_ok ? m : shift_by(0.0f, 0.0f);
  next->status = result.status;
}
