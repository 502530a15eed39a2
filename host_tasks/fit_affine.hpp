#pragma once

#include "cl_kernels/records/affine.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

template <Isa>
void fit_affine(HostContext& host, ImageView<const SampleSums> samples, ImageView<const GridLinks> links,
                int rounds, float ridge, float spacing, ImageView<AffineModel> models);

}  // namespace marey::host
