#pragma OPENCL FP_CONTRACT OFF
#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/lucas_kanade.h"

#define CORNERS_PER_GROUP 16

// Marks the corners that lie too near a live track. Testing all pairs takes microseconds at these
// counts, less than the launches that a search grid would need.
kernel_of(GROUP, 1) void mark_taken(global const List* tracks, global const List* corners, float distance2,
                                    global uchar* taken) {
  local float2 places[CORNERS_PER_GROUP];
  local uint hits;
  const uint item = get_local_id(0), mine = group_index(0) * CORNERS_PER_GROUP + item;
  const int owns_corner = item < CORNERS_PER_GROUP && mine < corners->count;
  if (item < CORNERS_PER_GROUP)
    places[item] = owns_corner ? vload2(0, &ITEMS(const Corner, corners)[mine].x) : 0.0f;
  if (item == 0) hits = 0;
  SYNC();

  uint near = 0;
  for (uint i = item; i < tracks->count; i += GROUP) {
    const Track track = ITEMS(const Track, tracks)[i];
    UNROLL for (int k = 0; k < CORNERS_PER_GROUP; ++k) {
      const float2 apart = places[k] - (float2)(track.x, track.y);
      near |= (uint)(track.status == track_ok && apart.x * apart.x + apart.y * apart.y < distance2) << k;
    }
  }
  if (near) atomic_or(&hits, near);
  SYNC();
  if (owns_corner) taken[mine] = hits >> item & 1;
}

// Keeps the live tracks in order and appends the strongest free corners. Each group counts the whole of
// both lists for itself, and then moves its own 256 entries of each.
kernel_of(GROUP, 1) void merge(global const List* tracks, global const List* corners,
                               global const uchar* taken, global const int* next_id, int capacity,
                               global List* merged, global int* later_id) {
  local int scratch[SCAN_SCRATCH];
  const uint first = group_index(0) * GROUP, mine = get_global_id(0);
  int live = 0, live_before = 0, free = 0, free_before = 0;
  for (uint i = get_local_id(0); i < tracks->count; i += GROUP) {
    const int is_live = ITEMS(const Track, tracks)[i].status == track_ok;
    live += is_live;
    live_before += is_live && i < first;
  }
  for (uint i = get_local_id(0); i < corners->count; i += GROUP) {
    free += !taken[i];
    free_before += !taken[i] && i < first;
  }
  group_scan(live, &live, scratch);
  group_scan(live_before, &live_before, scratch);
  group_scan(free, &free, scratch);
  group_scan(free_before, &free_before, scratch);

  int unused;
  const int keeps = mine < tracks->count && ITEMS(const Track, tracks)[mine].status == track_ok;
  const int place = live_before + group_scan(keeps, &unused, scratch);
  const int starts = mine < corners->count && !taken[mine];
  const int rank = free_before + group_scan(starts, &unused, scratch);
  if (keeps) ITEMS(Track, merged)[place] = ITEMS(const Track, tracks)[mine];
  if (starts && live + rank < capacity) {
    ITEMS(Track, merged)
    [live + rank] = new_track(ITEMS(const Corner, corners)[mine], (*next_id + (uint)rank) & INT_MAX);
  }
  if (mine == 0) {
    const int added = min(free, capacity - live);
    resize_list(merged, live + added, capacity);
    *later_id = (*next_id + (uint)added) & INT_MAX;
  }
}
