// The host bodies that fit planes to a disparity map.
#pragma once

#include "cl_kernels/records/affine.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

template <Isa>
void sample_surfaces(ImageView<const float> matched, ImageView<const uchar> confidence,
                     ImageView<const float> smooth, ImageView<const uchar> image,
                     ImageView<SampleSums> samples, ImageView<GridLinks> links, ImageView<float> greys,
                     ImageView<float> weights);

template <Isa>
void snap_to_surfaces(ImageView<const float> smooth, ImageView<const uchar> image,
                      ImageView<const float> weights, ImageView<const AffineModel> models,
                      ImageView<const float> greys, float lowest, float highest, ImageView<float> snapped);

}  // namespace marey::host
