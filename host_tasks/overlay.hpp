// The host bodies of colour conversion and of overlays. Each stands in the file named like its kernel.
#pragma once

#include <span>

#include "cl_kernels/records/motion.h"
#include "cl_kernels/records/overlay.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

/// A frame's luma, and its U and V in turn.
template <class Byte>
struct Nv12 {
  ImageView<Byte> luma, chroma;
};

template <Isa>
void yuv_to_colour(Nv12<const uchar> from, YuvMatrix matrix, Range block_rows, ImageView<Bgr> to);

/// Stretches luma from 16 to 235 over all grey levels.
template <Isa>
void stretch_luma(ImageView<const uchar> from, ImageView<uchar> to);

/// `picture` has a column for each channel of each pixel. If it is opaque, `from` is not read.
template <Isa>
void blend_picture(Nv12<const uchar> from, YuvMatrix matrix, ImageView<const uchar> picture, int channels,
                   int alpha, Nv12<uchar> to);

template <Isa>
void tint_mask(Nv12<const uchar> from, YuvMatrix matrix, ImageView<const uchar> mask, Nv12<uchar> to);

template <Isa>
void draw_strokes(HostContext& host, Nv12<const uchar> from, YuvMatrix matrix, ListView<const Stroke> strokes,
                  Nv12<uchar> to);

template <Isa>
int longest_flow_bin(ImageView<const FlowVector> flow);

/// `valid` may have no data.
template <Isa>
void paint_flow(ImageView<const FlowVector> flow, float full_px, ImageView<const uchar> valid,
                ImageView<Bgr> picture);

}  // namespace marey::host
