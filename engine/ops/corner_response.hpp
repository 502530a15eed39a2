#pragma once

#include "marey/corners.hpp"

namespace marey::ops {

/// The score that corners are chosen by, at every pixel; 0 within two pixels of the border.
struct CornerResponse {
  static constexpr auto name = "response";
  static constexpr auto agreement = Agreement::exact();

  CornerScore score = CornerScore::shi_tomasi;

  [[nodiscard]] static Plan<Image<float>> plan(Size image);
  void on_host(HostContext& host, GreyImage::ConstView image, ImageView<float> response) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Image<float>> response) const;
};

}  // namespace marey::ops
