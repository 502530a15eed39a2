// The median of a histogram in local memory, with BINS_EACH bins for each item of the group.
#pragma once

#include "cl_kernels/group/collectives.h"

/// Leaves the bin that holds the median in `median`, and the histogram empty.
MATH void find_median(local int* histogram, local int* median, local int* scratch) {
  const int first = get_local_id(0) * BINS_EACH;
  SYNC();
  int own = 0, total;
  UNROLL for (int i = 0; i < BINS_EACH; ++i) own += histogram[first + i];
  int running = group_scan(own, &total, scratch);
  UNROLL for (int i = 0; i < BINS_EACH; ++i) {
    if (2 * running < total && 2 * (running + histogram[first + i]) >= total) *median = first + i;
    running += histogram[first + i];
    histogram[first + i] = 0;
  }
  SYNC();
}
