// Soft silhouettes of all views from their colour frames and their empty backgrounds.
#pragma once

#include "cl_kernels/records/studio.h"
#include "engine/images.hpp"
#include "marey/operation.hpp"

namespace marey::ops {

std::vector<ImagePlace> places_of(const ImageSetShape& shape);

/// Each view's gain against its background, which follows exposure and white balance, and its noise.
struct MeasureExposure {
  static constexpr auto name = "exposure";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  [[nodiscard]] static Plan<Array<Exposure>> plan(const ImageSetShape& colour,
                                                  const ImageSetShape& backgrounds, int images);
  static void on_host(HostContext& host, const ColourSet::ConstView& colour,
                      const BackgroundSet::ConstView& backgrounds, std::span<const ImagePlace> images,
                      std::span<Exposure> exposures);
  static void on_device(DeviceContext& device, const OnDevice<ColourSet>& colour,
                        const OnDevice<BackgroundSet>& backgrounds, OnDevice<Array<ImagePlace>> images,
                        OnDevice<Array<Exposure>> exposures);
};

/// 0 for background, 255 for foreground, and about a third for what may be a shadow.
struct ExtractSilhouettes {
  static constexpr auto name = "silhouettes";
  static constexpr auto agreement = Agreement::bounded(1);

  [[nodiscard]] static Plan<GreySet> plan(const ImageSetShape& colour, const ImageSetShape& backgrounds,
                                          int images, int exposures);
  static void on_host(HostContext& host, const ColourSet::ConstView& colour,
                      const BackgroundSet::ConstView& backgrounds, std::span<const ImagePlace> images,
                      std::span<const Exposure> exposures, const GreySet::View& silhouettes);
  static void on_device(DeviceContext& device, const OnDevice<ColourSet>& colour,
                        const OnDevice<BackgroundSet>& backgrounds, OnDevice<Array<ImagePlace>> images,
                        OnDevice<Array<Exposure>> exposures, const OnDevice<GreySet>& silhouettes);
};

}  // namespace marey::ops
