// The host bodies of silhouettes and occupancy. Lanes run along rows.
#pragma once

#include <array>
#include <span>

#include "cl_kernels/records/studio.h"
#include "host_tasks/isa.hpp"

namespace marey::host {

template <Isa>
void measure_exposure(const uchar* colour, const uchar* backgrounds, std::span<const ImagePlace> images,
                      Exposure* exposures);

template <Isa>
void silhouettes(const uchar* colour, const uchar* backgrounds, std::span<const ImagePlace> images,
                 const Exposure* exposures, uchar* out);

template <Isa>
void occupancy(const uchar* silhouettes, std::span<const Camera> cameras, GridPlace place,
               std::array<int, 3> counts, Range slabs, FusionRule rule, uchar* grid);

}  // namespace marey::host
