#include "cl_kernels/group/sample_sums.h"

enum { group = 256 };

/// What some stretches of a line pass on, and the share of what comes from beyond that they let through.
/// Its odd number of words spreads neighbours over the banks of local memory.
typedef struct {
  SampleSums sums;
  float through;
} Passed;

/// What all stretches on one side pass to this one, gathered over doubling distances. `others` is how many
/// there are. The next lies `items` away in the group, and its sums are about a point `steps` away.
MATH SampleSums passed_from_side(Passed own, int others, int stretches, int items, float steps,
                                 local Passed* passed) {
  const int item = get_local_id(0);
  for (int distance = 1;; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    passed[item].sums = own.sums;
    passed[item].through = own.through;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (distance >= stretches) break;
    if (distance <= others) {
      const int other = item + distance * items;
      own.sums =
          plus_sums(own.sums, own.through, shifted_sums(passed[other].sums, distance * steps, VERTICAL));
      own.through *= passed[other].through;
    }
  }
  return plus_sums(no_samples(), others > 0 ? 1.0f : 0.0f, passed[others > 0 ? item + items : item].sums);
}

// One pass along rows or columns. Each line is cut into stretches, one for each item. An item first sums up
// its own, then collects what the others pass to it, and then filters its own both ways. With a `spacing`, it
// also solves for the models.
FOUR_WAVES
kernel_of(group, 1) void spread_sums(global const float4* restrict from,
                                     global const GridLinks* restrict links, int2 size, int stretch_bits,
                                     float ridge, float spacing, global float4* restrict to,
                                     global AffineModel* restrict models) {
  local Passed passed[group];
  const int item = get_local_id(0), stretches = 1 << stretch_bits, lines = group >> stretch_bits;
  const int line = group_index(0) * lines + (VERTICAL ? item & (lines - 1) : item >> stretch_bits);
  const int own = VERTICAL ? item >> (8 - stretch_bits) : item & (stretches - 1);
  const int length = VERTICAL ? size.y : size.x, stride = VERTICAL ? size.x : 1;
  const int origin = VERTICAL ? line : line * size.x, each = (length + stretches - 1) >> stretch_bits;
  const int begin = min(own * each, length);
  const int end = line < (VERTICAL ? size.x : size.y) ? min(begin + each, length) : begin;

  // Onwards, sums are about the stretch's own last point, and backwards about that of the stretch before.
  Passed onwards = {no_samples(), 1.0f}, backwards = {no_samples(), 1.0f};
  for (int i = begin, at = origin + begin * stride; i < end; ++i, at += stride) {
    const SampleSums sums = load_sums(from, at);
    const float link = VERTICAL ? links[at].upper : links[at].left;
    onwards.through *= link;
    onwards.sums = plus_sums(sums, link, shifted_sums(onwards.sums, -1.0f, VERTICAL));
    backwards.sums = plus_sums(backwards.sums, onwards.through, shifted_sums(sums, i - begin + 1, VERTICAL));
  }
  backwards.through = onwards.through;
  const int apart = VERTICAL ? lines : 1;
  SampleSums before = passed_from_side(onwards, own, stretches, -apart, -each, passed);
  SampleSums after = passed_from_side(backwards, stretches - 1 - own, stretches, apart, each, passed);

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
