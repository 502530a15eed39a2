#include "engine/ops/yuv.hpp"

#include "cl_kernels/math/yuv.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/overlay.hpp"
#include "marey/parallel.hpp"

namespace marey::ops {
namespace {

constexpr int picture_alpha = 29;

template <class Byte>
host::Nv12<Byte> planes_of(YuvImage::Planes<Byte> frame) {
  return {frame.luma(), frame.chroma()};
}

template <class Pixel>
void blend_on_host(YuvImage::ConstView frame, ImageView<const Pixel> picture, int alpha,
                   YuvImage::View blended) {
  constexpr int channels = sizeof(Pixel);
  const ImageView<const uchar> bytes{reinterpret_cast<const uchar*>(picture.data),
                                     {picture.size.width * channels, picture.size.height},
                                     picture.stride * channels};
  ON_BEST_ISA(host::blend_picture, planes_of(frame), blended.shape.coding.matrix(), bytes, channels, alpha,
              planes_of(blended));
}

template <class Pixel>
void blend_on_device(DeviceContext& device, DeviceMemory frame, OnDevice<Image<Pixel>> picture, int alpha,
                     OnDevice<YuvImage> blended) {
  device.launch(kernel_file("yuv.cl"), "blend_picture", per_pixel(blended.shape.blocks()), frame,
                blended.shape.blocks(), blended.shape.coding.matrix(), picture, picture.shape.width,
                int{sizeof(Pixel)}, alpha, blended);
}

Plan<YuvImage> plan_painting(const char* task, YuvShape frame, Size picture) {
  require_sides(task, picture, 2);
  require_same_size(task, frame.size, even_part(picture));
  return {frame.blocks().area(), {frame}};
}

}  // namespace

Plan<ColourImage> YuvToColour::plan(YuvShape frame) {
  return {plan_painting(name, frame, frame.size).dop, {frame.size}};
}

void YuvToColour::on_host(HostContext& /*host*/, YuvImage::ConstView frame, ColourImage::View colour) {
  parallel_for(frame.shape.blocks().height, 16, [&](int begin, int end) {
    ON_BEST_ISA(host::yuv_to_colour, planes_of(frame), frame.shape.coding.matrix(), {begin, end}, colour);
  });
}

void YuvToColour::on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<ColourImage> colour) {
  device.launch(kernel_file("yuv.cl"), "yuv_to_colour", per_pixel(frame.shape.blocks()), frame,
                frame.shape.blocks(), frame.shape.coding.matrix(), colour);
}

template <BytePixel Pixel>
Plan<YuvImage> ToYuv<Pixel>::plan(Size picture) {
  return plan_painting(name, {even_part(picture)}, picture);
}

template <BytePixel Pixel>
void ToYuv<Pixel>::on_host(HostContext& /*host*/, ImageView<const Pixel> picture, YuvImage::View frame) {
  blend_on_host(frame, picture, math::opaque, frame);
}

template <BytePixel Pixel>
void ToYuv<Pixel>::on_device(DeviceContext& device, OnDevice<Image<Pixel>> picture,
                             OnDevice<YuvImage> frame) {
  blend_on_device(device, picture, picture, math::opaque, frame);
}

template struct ToYuv<std::uint8_t>;
template struct ToYuv<Bgr>;

void convert_to_yuv(ColourImage::ConstView picture, YuvImage::View frame) {
  blend_on_host(frame, picture, math::opaque, frame);
}

Plan<YuvImage> BlendPicture::plan(YuvShape frame, Size picture) {
  return plan_painting(name, frame, picture);
}

void BlendPicture::on_host(HostContext& /*host*/, YuvImage::ConstView frame, ColourImage::ConstView picture,
                           YuvImage::View blended) {
  blend_on_host(frame, picture, picture_alpha, blended);
}

void BlendPicture::on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<ColourImage> picture,
                             OnDevice<YuvImage> blended) {
  blend_on_device(device, frame, picture, picture_alpha, blended);
}

Plan<YuvImage> TintMask::plan(YuvShape frame, Size mask) { return plan_painting(name, frame, mask); }

void TintMask::on_host(HostContext& /*host*/, YuvImage::ConstView frame, GreyImage::ConstView mask,
                       YuvImage::View tinted) {
  ON_BEST_ISA(host::tint_mask, planes_of(frame), frame.shape.coding.matrix(), mask, planes_of(tinted));
}

void TintMask::on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<GreyImage> mask,
                         OnDevice<YuvImage> tinted) {
  device.launch(kernel_file("yuv.cl"), "tint_mask", per_pixel(frame.shape.blocks()), frame,
                frame.shape.blocks(), frame.shape.coding.matrix(), mask, mask.shape.width, tinted);
}

Plan<YuvImage> DrawStrokes::plan(YuvShape frame, Capacity /*strokes*/) {
  return plan_painting(name, frame, frame.size);
}

void DrawStrokes::on_host(HostContext& host, YuvImage::ConstView frame, Strokes::ConstView strokes,
                          YuvImage::View drawn) {
  ON_BEST_ISA(host::draw_strokes, host, planes_of(frame), frame.shape.coding.matrix(), strokes,
              planes_of(drawn));
}

void DrawStrokes::on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<Strokes> strokes,
                            OnDevice<YuvImage> drawn) {
  constexpr int items_each = 8;
  const Program program = kernel_file("strokes.cl");
  const Size blocks = frame.shape.blocks();
  const int quads = static_cast<int>(blocks.area()), capacity = strokes.shape.capacity;
  const auto ink = device.scratch<int>(frame.shape.size.area());
  device.launch(program, "clear_ink", Grid::in_any_groups(quads, 256), ink, quads);
  device.launch(program, "ink_strokes", Grid::in_any_groups(capacity * items_each, 128), strokes, capacity,
                frame.shape.size, ink);
  device.launch(program, "blend_ink", per_pixel(blocks), frame, blocks, frame.shape.coding.matrix(), ink,
                drawn);
}

}  // namespace marey::ops
