#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/colour_model.h"

kernel_of(GROUP, 1) void learn_colours(global const uchar* image, global const uchar* labels, int2 size,
                                       ColourLearning learning, global const ColourModel* earlier,
                                       global ColourModel* model) {
  local uint votes[colour_bins];
  local float scratch[SUM_SCRATCH(10)] __attribute__((aligned(16)));
  const int item = get_local_id(0), bins = bins_in_use(CHANNELS);
  for (int bin = item; bin < bins; bin += GROUP) votes[bin] = 0;
  SYNC();

  // For the object and then the background: the votes, and their sums of each channel. Last, all counts.
  float sums[10];
  UNROLL for (int k = 0; k < 10; ++k) sums[k] = 0.0f;
  _Pragma("unroll 8") for (int i = item; i < learning.side * learning.side; i += GROUP) {
    const int at = colour_sample(i, learning.side, size.x, size.y);
    const int pixel = gather_pixel(image, at, CHANNELS), own = label_votes(labels[at]);
    atomic_add(votes + colour_bin(pixel, CHANNELS), own);
    UNROLL for (int k = 0; k < 8; ++k) sums[k] +=
        (own >> k / 4 * 16 & 3) * (k % 4 ? channel_of(pixel, k % 4 - 1) : 1.0f);
  }
  SYNC();
  for (int bin = item; bin < bins; bin += GROUP) {
    UNROLL for (int k = 0; k < 2; ++k) {
      const float count = learning.memory * earlier->counts[k][bin] + (votes[bin] >> 16 * k & 0xffff);
      model->counts[k][bin] = count;
      sums[8 + k] += count;
    }
  }
  group_sums(sums, 10, scratch, 10);
  for (int bin = item; bin < colour_bins; bin += GROUP) {
    if (bin >= bins) model->counts[0][bin] = model->counts[1][bin] = 0.0f;
    model->log_odds[bin] = bin < bins ? log_odds_of(model->counts[0][bin], model->counts[1][bin], sums[8],
                                                    sums[9], learning.max_odds)
                                      : 0.0f;
  }
  if (item > 0) return;
  UNROLL for (int k = 0; k < 6; ++k) model->means[k / 3][k % 3] =
      sums[k / 3 * 4 + 1 + k % 3] / fmax(sums[k / 3 * 4], 1.0f);
}

// Writes three planes: the gains, and the costs of cutting to the right and below.
kernel void cut_terms(global const uchar* image, global const float* prior, int2 size,
                      global const ColourModel* model, CutEnergy energy, global float* terms) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * size.x + x, plane = size.x * size.y;
  if (x >= size.x || y >= size.y) return;
  const int pixel = gather_pixel(image, at, CHANNELS);
  terms[at] = cut_gain(pixel, CHANNELS, prior[at], model, energy);
  terms[plane + at] =
      x + 1 < size.x ? cut_cost(pixel, gather_pixel(image, at + 1, CHANNELS), CHANNELS, energy) : 0.0f;
  terms[2 * plane + at] =
      y + 1 < size.y ? cut_cost(pixel, gather_pixel(image, at + size.x, CHANNELS), CHANNELS, energy) : 0.0f;
}
