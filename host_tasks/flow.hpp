// The host bodies of the dense-flow operations. Each stands in the file named like its kernel.
#pragma once

#include "cl_kernels/records/flow.h"
#include "host_tasks/isa.hpp"
#include "marey/flow.hpp"

namespace marey::host {

using Field = FieldView<const float>;

struct ImagePair {
  ImageView<const uchar> first, second;
};

template <Isa>
void search_patches(ImagePair images, int level, Field coarser, Field earlier, PatchSearch search,
                    ImageView<PatchFlow> patches);

template <Isa>
void densify(ImagePair images, ImageView<const PatchFlow> patches, FieldView<float> field);

template <Isa>
void relax_flow(ImagePair images, Field from, FlowEnergy energy, FieldView<float> to);

template <Isa>
void solve_windows(ImagePair images, Field from, int radius, FieldView<float> to);

template <Isa>
void weighted_median_flow(ImagePair images, Field from, int spacing, FieldView<float> to);

template <Isa>
void median_flow(Field from, FieldView<float> to);

template <Isa>
void resample_flow(Field from, float max_flow, FieldView<float> to);

template <Isa>
void expand_flow(Field from, ImageView<FlowVector> to);

template <Isa>
void check_flow(ImageView<const FlowVector> ahead, ImageView<const FlowVector> back, ImageView<uchar> valid);

}  // namespace marey::host
