#include "cl_kernels/math/image_map.h"
#include "host_tasks/features.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void vote_on_maps<this_isa>(ListView<const Match> matches, ListView<const Keypoint> from,
                            ListView<const Keypoint> to, CameraFit fit, std::span<int> votes) {
  const Pairing pairing{matches.begin(), from.begin(), to.begin(), matches.size()};
  const int count = min(pairing.count, max_voters);
  float x[max_voters], y[max_voters], u[max_voters], v[max_voters];
  for (int i = 0; i < padded(count); ++i) {
    const PointPair pair = i < count ? voter(pairing, i, fit) : PointPair{0, 0, 1e9F, 0};
    x[i] = pair.x;
    y[i] = pair.y;
    u[i] = pair.u;
    v[i] = pair.v;
  }
  parallel_for(static_cast<int>(votes.size()), 128, [&](int begin, int end) {
    for (int index = begin; index < end; ++index) {
      const Homography map = map_hypothesis(pairing, fit, index);
      whole sum{};
      for (int i = 0; i < count; i += lanes)
        sum += consensus_votes(transfer(map, load(x + i), load(y + i), load(u + i), load(v + i), fit));
      votes[index] = sum_of_lanes(sum);
    }
  });
}

}  // namespace marey::host
