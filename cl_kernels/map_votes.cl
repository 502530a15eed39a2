#include "cl_kernels/group/list.h"
#include "cl_kernels/math/image_map.h"

enum { group = 64 };

kernel_of(group, 1) void vote_on_maps(global const List* matches, global const List* from,
                                      global const List* to, CameraFit fit, global int* votes) {
  local PointPair voters[group];
  const Pairing pairing = {ITEMS(Match, matches), ITEMS(Keypoint, from), ITEMS(Keypoint, to), matches->count};
  const Homography map = map_hypothesis(pairing, fit, get_global_id(0));
  const int item = get_local_id(0), count = min(pairing.count, (int)max_voters);
  int sum = 0;
  for (int first = 0; first < count; first += group) {
    if (first + item < count) voters[item] = voter(pairing, first + item, fit);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < min((int)group, count - first); ++i)
      sum += consensus_votes(transfer(map, voters[i].x, voters[i].y, voters[i].u, voters[i].v, fit));
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  votes[get_global_id(0)] = sum;
}
