// The host bodies of background subtraction.
#pragma once

#include "cl_kernels/records/motion.h"
#include "cl_kernels/records/studio.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

/// The background model: `picture` has a word for each pixel, and `rivals` has four planes of `plane` words.
template <class Word>
struct BackgroundWords {
  Word* picture;
  Word* rivals;
};

template <Isa>
void learn_background(const uchar* colour, int pixels, int plane, Exposure exposure, int age, int history,
                      BackgroundWords<const uint> before, BackgroundWords<uint> after, uchar* evidence);

}  // namespace marey::host
