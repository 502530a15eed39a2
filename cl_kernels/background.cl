#include "cl_kernels/math/background.h"
#include "cl_kernels/math/pixels.h"

kernel void learn_background(global const uchar* colour, int pixels, int plane,
                             global const Exposure* exposure, global const int* age, int history,
                             global const int* picture, global const int* rivals, global uchar* evidence,
                             global int* next_picture, global int* next_rivals, global int* next_age) {
  const int at = get_global_id(0);
  if (at == 0) *next_age = age_after(*age);
  if (at >= pixels) return;
  int words[rival_planes];
  UNROLL for (int i = 0; i < rival_planes; ++i) words[i] = rivals[(size_t)i * plane + at];
  PixelModel model = unpacked_model(picture[at], words);
  evidence[at] = classify_and_update(&model, gather_pixel(colour, at, 3), *exposure, *age, history);
  next_picture[at] = pack_model(model, words);
  UNROLL for (int i = 0; i < rival_planes; ++i) next_rivals[(size_t)i * plane + at] = words[i];
}
