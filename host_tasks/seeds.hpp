// The host bodies of flow's matching stages. Each stands in the file named like its kernel.
#pragma once

#include "cl_kernels/records/seeds.h"
#include "host_tasks/flow.hpp"

namespace marey::host {

/// Writes the first image's features, and below them the second's.
template <Isa>
void describe_pixels(ImagePair images, ImageView<int> features);

template <Isa>
void scan_seeds(const int* features, SeedGrid grid, ScanReach reach, ImageView<SeedMatch> matches);

template <Isa>
void search_seeds(const int* features, SeedGrid grid, const SeedMatch* earlier_matches,
                  const AffineModel* earlier_models, SeedGrid earlier_grid, Field hint,
                  ImageView<SeedMatch> matches);

template <Isa>
void weigh_seeds(ImagePair images, ImageView<const SeedMatch> matches, SeedGrid grid,
                 ImageView<SampleSums> samples, ImageView<GridLinks> links);

template <Isa>
void expand_seeds(const AffineModel* models, SeedGrid grid, FieldView<float> field);

}  // namespace marey::host
