#include <climits>

#include "cl_kernels/math/lucas_kanade.h"
#include "host_tasks/motion.hpp"
#include "host_tasks/point_grid.hpp"

namespace marey::host {

template <>
int refill_tracks<this_isa>(HostContext& host, ListView<const Track> tracks, ListView<const Corner> corners,
                            float min_distance, int next_id, ListView<Track> merged) {
  math::PointGrid live(host, tracks.capacity(), min_distance);
  merged.resize(0);
  for (const Track& track : tracks) {
    if (track.status != track_ok) continue;
    merged.push_back(track);
    live.add(track.x, track.y);
  }
  for (const Corner& corner : corners) {
    if (merged.size() == merged.capacity()) break;
    if (live.has_near(corner.x, corner.y)) continue;
    merged.push_back(math::new_track(corner, next_id));
    next_id = next_id == INT_MAX ? 0 : next_id + 1;
  }
  return next_id;
}

}  // namespace marey::host
