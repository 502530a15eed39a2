// The host bodies of stereo and of the plane sweep. Each stands in the file named like its kernel.
#pragma once

#include "cl_kernels/records/portable.h"
#include "cl_kernels/records/volume.h"
#include "host_tasks/isa.hpp"
#include "include/marey/camera.h"
#include "marey/operation.hpp"

namespace marey::host {

/// Writes a band's costs, with `run` bytes for each pixel.
using FillBand = std::function<void(Band band, int run, uchar* costs)>;

template <Isa>
void pick_levels(HostContext& host, std::span<const Band> bands, const FillBand& fill,
                 ImageView<const uchar> guide, Smoothness smoothness, ImageView<Pick> picks);

template <Isa>
FillBand stereo_costs(HostContext& host, ImageView<const uchar> left, ImageView<const uchar> right,
                      StereoCost cost, int levels);

template <Isa>
void align_rows(ImageView<const uchar> from, RowOffset offset, ImageView<uchar> to);

template <Isa>
void match_blocks(HostContext& host, ImageView<const uchar> left, ImageView<const uchar> right,
                  ImageView<const float> coarse, BlockSearch search, ImageView<BlockMatch> matches);

template <Isa>
FillBand sweep_costs(const uchar* images, const Camera* cameras, Sweep sweep, int radius);

template <Isa>
void check_and_fill(ImageView<const Pick> picks, int first_disparity, ImageView<float> disparity,
                    ImageView<uchar> confidence);

template <Isa>
void median_disparity(ImageView<const float> from, ImageView<const uchar> image, int spacing,
                      ImageView<float> to);

template <Isa>
void depth_of_picks(ImageView<const Pick> picks, ImageView<const uchar> image, DepthRule rule,
                    ImageView<float> depth, ImageView<uchar> confidence);

}  // namespace marey::host
