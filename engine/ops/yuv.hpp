// Colour conversion, and painting on YUV frames.
#pragma once

#include "engine/yuv.hpp"
#include "marey/operation.hpp"

namespace marey::ops {

struct YuvToColour {
  static constexpr auto name = "yuv_to_colour";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<ColourImage> plan(YuvShape frame);
  static void on_host(HostContext& host, YuvImage::ConstView frame, ColourImage::View colour);
  static void on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<ColourImage> colour);
};

/// Leaves off an odd last row or column.
template <BytePixel Pixel>
struct ToYuv {
  static constexpr auto name = "to_yuv";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<YuvImage> plan(Size picture);
  static void on_host(HostContext& host, ImageView<const Pixel> picture, YuvImage::View frame);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> picture, OnDevice<YuvImage> frame);
};

/// The same outside a graph. `picture` has `block_slack` bytes after its last row.
void convert_to_yuv(ColourImage::ConstView picture, YuvImage::View frame);

/// Lays a picture half over the frame.
struct BlendPicture {
  static constexpr auto name = "blend_picture";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<YuvImage> plan(YuvShape frame, Size picture);
  static void on_host(HostContext& host, YuvImage::ConstView frame, ColourImage::ConstView picture,
                      YuvImage::View blended);
  static void on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<ColourImage> picture,
                        OnDevice<YuvImage> blended);
};

/// Reddens the frame where the mask is not 0.
struct TintMask {
  static constexpr auto name = "tint_mask";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<YuvImage> plan(YuvShape frame, Size mask);
  static void on_host(HostContext& host, YuvImage::ConstView frame, GreyImage::ConstView mask,
                      YuvImage::View tinted);
  static void on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<GreyImage> mask,
                        OnDevice<YuvImage> tinted);
};

using Strokes = List<Stroke>;

/// Where strokes cross, the one that covers more of a pixel shows, and of equal ones the higher pen.
struct DrawStrokes {
  static constexpr auto name = "draw_strokes";
  static constexpr auto agreement = Agreement::statistical(0, 0.995);

  [[nodiscard]] static Plan<YuvImage> plan(YuvShape frame, Capacity strokes);
  static void on_host(HostContext& host, YuvImage::ConstView frame, Strokes::ConstView strokes,
                      YuvImage::View drawn);
  static void on_device(DeviceContext& device, OnDevice<YuvImage> frame, OnDevice<Strokes> strokes,
                        OnDevice<YuvImage> drawn);
};

}  // namespace marey::ops
