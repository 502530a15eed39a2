#include "cl_kernels/math/camera_motion.h"

#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

struct Pairs {
  real x, y, u, v, gain;
};

/// Packs the tracks that have a motion, one in each lane. Spare lanes hold a pair that is never an inlier.
std::span<const Pairs> pack_pairs(HostContext& host, ListView<const Track> tracks, CameraFit fit) {
  const auto packed = host.scratch<Pairs>(pieces(tracks.capacity(), lanes));
  int count = 0;
  for (const Track& track : tracks) {
    if (shows_motion(track) == 0) continue;
    Pairs& pairs = packed[count / lanes];
    const int lane = count++ % lanes;
    if (lane == 0) pairs = Pairs{real{}, real{}, splat(1e9f), real{}, real{}};
    const PointPair pair = point_pair(track, fit);
    pairs.x[lane] = pair.x;
    pairs.y[lane] = pair.y;
    pairs.u[lane] = pair.u;
    pairs.v[lane] = pair.v;
    pairs.gain[lane] = track.gain;
  }
  return packed.first(pieces(count, lanes));
}

}  // namespace

template <>
CameraMotion fit_camera_motion<this_isa>(HostContext& host, ListView<const Track> tracks, CameraFit fit) {
  const auto pairs = pack_pairs(host, tracks, fit);

  int votes[camera_hypotheses];
  parallel_for(camera_hypotheses, 32, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const Homography m = camera_hypothesis(tracks.begin(), tracks.size(), fit, i);
      whole sum{};
      for (const Pairs& p : pairs) sum += consensus_votes(transfer(m, p.x, p.y, p.u, p.v, fit));
      votes[i] = sum_of_lanes(sum);
    }
  });
  const auto winner = static_cast<int>(std::ranges::max_element(votes) - votes);

  Homography m = camera_hypothesis(tracks.begin(), tracks.size(), fit, winner);
  float totals[camera_sum_count];
  for (int round = 0; round < camera_refinements; ++round) {
    real sums[camera_sum_count] = {};
    for (const Pairs& p : pairs) add_to_normal_equations(sums, m, p.x, p.y, p.u, p.v, p.gain, fit);
    for (int i = 0; i < camera_sum_count; ++i) totals[i] = sum_of_lanes(sums[i]);
    m = refined_camera(m, totals, fit);
  }
  return camera_result(m, totals, tracks.size(), fit);
}

}  // namespace marey::host
