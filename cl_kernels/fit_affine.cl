#include "cl_kernels/group/sample_sums.h"

enum { lines_each = 8, stretches = 32 };

/// What a stretch of a line passes on: to the stretch after it, about its own last point, and to the one
/// before it, about that one's last point. `through` is the share of their sums that it lets pass.
typedef struct {
  SampleSums onwards, backwards;
  float through;
} Stretch;

/// One direction of that. Its odd number of words spreads neighbours over the banks of local memory.
typedef struct {
  SampleSums sums;
  float through;
} Passed;

// One pass along rows or columns. Each line is cut into stretches, one for each item. An item first sums up
// its own, then collects what the others pass to it, and then filters its own both ways. With a `spacing`, it
// also solves for the models.
FOUR_WAVES
kernel_of(lines_each, stretches) void spread_sums(global const float4* restrict from,
                                                  global const GridLinks* restrict links, int2 size,
                                                  float ridge, float spacing, global float4* restrict to,
                                                  global AffineModel* restrict models) {
  // If lean, the two directions take turns, since both at once leave little local memory for other groups.
  local Passed passed[LEAN ? 1 : 2][stretches][lines_each];
  const int line = get_global_id(0), slot = get_local_id(0), own = get_local_id(1);
  const int length = VERTICAL ? size.y : size.x, stride = VERTICAL ? size.x : 1;
  const int origin = VERTICAL ? line : line * size.x, each = (length + stretches - 1) / stretches;
  const int begin = min(own * each, length);
  const int end = line < (VERTICAL ? size.x : size.y) ? min(begin + each, length) : begin;

  Stretch stretch = {no_samples(), no_samples(), 1.0f};
  for (int i = begin, at = origin + begin * stride; i < end; ++i, at += stride) {
    const SampleSums sums = load_sums(from, at);
    const float link = VERTICAL ? links[at].upper : links[at].left;
    stretch.through *= link;
    stretch.onwards = plus_sums(sums, link, shifted_sums(stretch.onwards, -1.0f, VERTICAL));
    stretch.backwards =
        plus_sums(stretch.backwards, stretch.through, shifted_sums(sums, i - begin + 1, VERTICAL));
  }

  SampleSums before = no_samples(), after = no_samples();
  passed[0][own][slot].through = stretch.through;
  passed[0][own][slot].sums = stretch.onwards;
  if (!LEAN) passed[!LEAN][own][slot].sums = stretch.backwards;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!LEAN && begin == end) return;
  ROLLED_IF_LEAN for (int i = 0; i < own; ++i) before =
      plus_sums(passed[0][i][slot].sums, passed[0][i][slot].through, shifted_sums(before, -each, VERTICAL));
#if LEAN
  barrier(CLK_LOCAL_MEM_FENCE);
  passed[0][own][slot].sums = stretch.backwards;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  ROLLED_IF_LEAN for (int i = (length - 1) / each; i > own; --i) after =
      plus_sums(passed[!LEAN][i][slot].sums, passed[0][i][slot].through, shifted_sums(after, each, VERTICAL));

  for (int i = begin, at = origin + begin * stride; i < end; ++i, at += stride) {
    before = plus_sums(load_sums(from, at), VERTICAL ? links[at].upper : links[at].left,
                       shifted_sums(before, -1.0f, VERTICAL));
    store_sums(to, at, before);
  }
  for (int i = end - 1, at = origin + i * stride; i >= begin; --i, at -= stride) {
    const SampleSums total = plus_sums(load_sums(to, at), 1.0f, after);
    if (spacing > 0.0f) {
      models[at] = solved_model(total, ridge, spacing);
    } else {
      store_sums(to, at, total);
    }
    after = plus_sums(no_samples(), VERTICAL ? links[at].upper : links[at].left,
                      shifted_sums(plus_sums(load_sums(from, at), 1.0f, after), 1.0f, VERTICAL));
  }
}
