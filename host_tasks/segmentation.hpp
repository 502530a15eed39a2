// The host bodies of segmentation. Each stands in the file named like its kernel.
#pragma once

#include "cl_kernels/records/segmentation.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

/// `image` has pixels of `channels` bytes, and the size of the other images.
template <Isa>
void learn_colours(const uchar* image, int channels, ImageView<const uchar> labels, ColourLearning learning,
                   const ColourModel& earlier, ColourModel& model);

template <Isa>
void cut_terms(const uchar* image, int channels, ImageView<const float> prior, const ColourModel& model,
               CutEnergy energy, float* terms);

/// `start` may be null.
template <Isa>
void solve_cut(HostContext& host, const float* terms, const uchar* start, CutSolving solving, int batches,
               ImageView<uchar> shares);

template <Isa>
void barrier_distances(HostContext& host, const uchar* colour, ImageView<const uchar> hints, int sweeps,
                       ImageView<uchar> distances);

template <Isa>
void object_priors(ImageView<const uchar> hints, ImageView<const uchar> barriers, PriorRules rules,
                   ImageView<float> priors, ImageView<uchar> labels);

}  // namespace marey::host
