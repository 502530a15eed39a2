#include "cl_kernels/math/camera_motion.h"

#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

struct Pairs {
  real x, y, u, v, weight, gain;
  whole tile, tile_bits;
};

/// Packs the voters that show a motion, one in each lane. Spare lanes hold a pair that is never an inlier.
std::span<const Pairs> pack_pairs(HostContext& host, std::span<const Voter> voters, int capacity) {
  const auto packed = host.scratch<Pairs>(pieces(capacity, lanes));
  int count = 0;
  for (const Voter& voter : voters) {
    if (voter.weight == 0) continue;
    Pairs& pairs = packed[count / lanes];
    const int lane = count++ % lanes;
    if (lane == 0) pairs = Pairs{.u = splat(1e9f)};
    pairs.x[lane] = voter.pair.x;
    pairs.y[lane] = voter.pair.y;
    pairs.u[lane] = voter.pair.u;
    pairs.v[lane] = voter.pair.v;
    pairs.weight[lane] = voter.weight;
    pairs.gain[lane] = voter.gain;
    pairs.tile[lane] = voter.tile;
    pairs.tile_bits[lane] = voter.tile_bits;
  }
  return packed.first(pieces(count, lanes));
}

Homography best_hypothesis(std::span<const Voter> voters, std::span<const Pairs> pairs, CameraFit fit,
                           const CameraHistory& history) {
  const auto hypothesis = [&](int index) {
    return camera_hypothesis(voters.data(), static_cast<int>(voters.size()), fit, &history, index);
  };
  int votes[camera_hypotheses];
  parallel_for(camera_hypotheses, 32, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const Homography m = hypothesis(i);
      whole sum{}, bits{};
      for (const Pairs& p : pairs) {
        const Transfer t = transfer(m, p.x, p.y, p.u, p.v, fit);
        sum += area_votes(t, p.weight);
        bits |= close_support(t) > 0.0f ? p.tile_bits : whole{};
      }
      uint all_bits = 0;
      for (int lane = 0; lane < lanes; ++lane) all_bits |= bits[lane];
      votes[i] = hypothesis_score(m, i, sum_of_lanes(sum), all_bits, &history, fit);
    }
  });
  return hypothesis(static_cast<int>(std::ranges::max_element(votes) - votes));
}

}  // namespace

template <>
CameraMotion fit_camera_motion<this_isa>(HostContext& host, ListView<const Track> tracks, CameraFit fit,
                                         Grey previous, Grey current, int level, int allowed_tiles,
                                         const CameraHistory& history, CameraHistory& next) {
  // Weigh the tracks by area.
  int in_tile[camera_tiles] = {}, inliers_in_tile[camera_tiles] = {};
  for (const Track& track : tracks) in_tile[tile_of(track, fit)] += shows_motion(track);
  const auto voters = host.scratch<Voter>(tracks.capacity()).first(tracks.size());
  std::ranges::transform(tracks, voters.begin(), [&](const Track& track) {
    const int tile = tile_of(track, fit);
    return voter_of(track, tile_weight(tile, in_tile[tile], history.dissent[tile]), fit);
  });
  const auto pairs = pack_pairs(host, voters, tracks.capacity());

  // Refine the best hypothesis.
  Homography m = best_hypothesis(voters, pairs, fit, history);
  CameraFit narrow = starting_fit(fit);
  float totals[camera_sum_count] = {};
  for (int round = 0; round < camera_refinements; ++round) {
    real sums[camera_sum_count] = {};
    for (const Pairs& p : pairs) add_to_normal_equations(sums, m, p.x, p.y, p.u, p.v, p.weight, narrow);
    for (int i = 0; i < camera_sum_count; ++i) totals[i] = sum_of_lanes(sums[i]);
    m = refined_camera(m, totals, fit);
    if (round + 1 < camera_refinements) narrow = narrowed_fit(fit, totals);
  }

  // Compare it with the simpler models, and see where its inliers lie.
  const Homography models[camera_models] = {simple_camera(shift_model, totals),
                                            simple_camera(similarity_model, totals),
                                            simple_camera(affine_model, totals), m};
  real sums[verdict_sum_count] = {};
  for (const Pairs& p : pairs) {
    const whole is_inlier = add_to_verdict(sums, models, p.x, p.y, p.u, p.v, p.weight, p.gain, narrow, fit);
    for (int lane = 0; lane < lanes; ++lane) inliers_in_tile[p.tile[lane]] += is_inlier[lane] & 1;
  }
  float verdict[verdict_sum_count];
  for (int i = 0; i < verdict_sum_count; ++i) verdict[i] = sum_of_lanes(sums[i]);
  TileCensus tiles{.allowed = allowed_tiles};
  for (int tile = 0; tile < camera_tiles; ++tile) {
    tiles.tracked += min(in_tile[tile], 1);
    tiles.inlier_bits |= inlier_bits_of(tile, in_tile[tile], inliers_in_tile[tile]);
  }
  m = simplest_model(models, verdict, fit);
  CameraMotion result = camera_result(m, verdict, tracks.size(), tiles, &history, fit);

  // Check it against the frames.
  const Homography back = previous_from_current(result, level);
  whole checks{};
  for (int point = 0; point < check_points; point += lanes) {
    checks += check_point(previous.data, current.data, current.size.width, current.size.height, back,
                          result.gain, lane_indices(point));
  }
  result = checked_camera(result, sum_of_lanes(checks));

  const bool is_ok = result.status == camera_ok;
  next.motion = is_ok ? m : shift_by(0, 0);
  next.status = result.status;
  for (int tile = 0; tile < camera_tiles; ++tile)
    next.dissent[tile] =
        is_ok ? next_dissent(history.dissent[tile], in_tile[tile], inliers_in_tile[tile]) : 0;
  return result;
}

}  // namespace marey::host
