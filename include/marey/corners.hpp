#pragma once

#include "marey/points.h"
#include "marey/pyramid.hpp"

namespace marey {

using Corners = List<Corner>;

enum class CornerScore { shi_tomasi, harris };

struct CornerOptions {
  CornerScore score = CornerScore::shi_tomasi;
  int most = 4000;
  float quality = 0.001F;  ///< The least score, as a share of the best.
  float least_distance_px = 5;
};

/// The strongest corners that keep their distance, strongest first; ties go in reading order. The list
/// overflows when there are more. Corners lie at least 3 pixels inside the image.
struct DetectCorners {
  static constexpr auto name = "corners";
  static constexpr auto agreement = Agreement::exact();

  CornerOptions options;

  [[nodiscard]] Plan<Corners> plan(Size image) const;
  void on_host(HostContext& host, GreyImage::ConstView image, Corners::View corners) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Corners> corners) const;
};

/// The same, only where a mask is not zero.
struct DetectMaskedCorners {
  static constexpr auto name = DetectCorners::name;
  static constexpr auto agreement = DetectCorners::agreement;

  CornerOptions options;

  [[nodiscard]] Plan<Corners> plan(Size image, Size mask) const;
  void on_host(HostContext& host, GreyImage::ConstView image, GreyImage::ConstView mask,
               Corners::View corners) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<GreyImage> mask,
                 OnDevice<Corners> corners) const;
};

/// Moves each corner to where its edges meet, if that is within 2.5 pixels.
struct RefineCorners {
  static constexpr auto name = "refine_corners";
  static constexpr auto agreement = Agreement::statistical(0.01, 0.99);

  [[nodiscard]] static Plan<Corners> plan(Size image, Capacity corners);
  static void on_host(HostContext& host, GreyImage::ConstView image, Corners::ConstView corners,
                      Corners::View refined);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Corners> corners,
                        OnDevice<Corners> refined);
};

}  // namespace marey
