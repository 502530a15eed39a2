// The host bodies of the networks that find keypoints, and of what comes before and after them.
#pragma once

#include <span>

#include "cl_kernels/records/crops.h"
#include "cl_kernels/records/network.h"
#include "cl_kernels/records/studio.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

/// The floats that each image of a batch takes. A kernel reads this as an int4.
struct NetworkPitches {
  int input, memory, output;
  int unused = 0;
};

template <Isa>
void run_network(HostContext& host, std::span<const FusedStep> steps, const std::uint16_t* weights,
                 NetworkPitches pitches, Range images, const float* input, float* output);

template <Isa>
void cut_crops(const uchar* colours, const ImagePlace* places, std::span<const Crop> crops, int side,
               bool has_black_border, float gain, float bias, float* pixels);

template <Isa>
void read_landmarks(const float* outputs, LandmarkLayout layout, std::span<Landmarks> found);

template <Isa>
void read_masks(const float* outputs, LandmarkLayout layout, int count, uchar* masks);

}  // namespace marey::host
