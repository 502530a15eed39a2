// The steps before and after `FitAffine` that put a disparity map's weak pixels on planes.
#pragma once

#include "cl_kernels/math/surfaces.h"
#include "engine/ops/fit_affine.hpp"
#include "host_tasks/surfaces.hpp"

namespace marey::ops {

inline Size surface_cells(Size image) {
  return {pieces(image.width, math::surface_cell), pieces(image.height, math::surface_cell)};
}

/// Takes the matched disparity, its confidence, its median and the left image. Gives each cell's samples,
/// links and mean grey, and each pixel's weight.
struct SampleSurfaces {
  static constexpr auto name = "sample_surfaces";
  static constexpr auto agreement = Agreement::bounded(0.01);

  [[nodiscard]] static Plan<Image<SampleSums>, Image<GridLinks>, Image<float>, Image<float>> plan(
      Size matched, Size confidence, Size smooth, Size image) {
    for (const Size size : {matched, confidence, smooth}) require_same_size(name, size, image);
    const Size cells = surface_cells(image);
    return {cells.area(), {cells, cells, cells, image}};
  }

  static void on_host(HostContext& /*host*/, ImageView<const float> matched,
                      ImageView<const uchar> confidence, ImageView<const float> smooth,
                      ImageView<const uchar> image, ImageView<SampleSums> samples, ImageView<GridLinks> links,
                      ImageView<float> greys, ImageView<float> weights) {
    ON_BEST_ISA(host::sample_surfaces, matched, confidence, smooth, image, samples, links, greys, weights);
  }

  static void on_device(DeviceContext& device, OnDevice<Image<float>> matched,
                        OnDevice<Image<uchar>> confidence, OnDevice<Image<float>> smooth,
                        OnDevice<Image<uchar>> image, OnDevice<Image<SampleSums>> samples,
                        OnDevice<Image<GridLinks>> links, OnDevice<Image<float>> greys,
                        OnDevice<Image<float>> weights) {
    device.launch(kernel_file("surfaces.cl"), "sample_surfaces", Grid::in_any_groups(samples.shape, {16, 8}),
                  matched, confidence, smooth, image, image.shape, samples.shape, samples, links, greys,
                  weights);
  }
};

/// Moves each pixel of the median onto a neighbouring cell's plane, within the range of disparities.
struct SnapToSurfaces {
  static constexpr auto name = "snap_to_surfaces";
  static constexpr auto agreement = Agreement::statistical(1e-3, 0.999);

  float min_disparity = 0;
  float max_disparity = 0;

  [[nodiscard]] static Plan<Image<float>> plan(Size smooth, Size image, Size weights, Size models,
                                               Size greys) {
    for (const Size size : {smooth, weights}) require_same_size(name, size, image);
    for (const Size cells : {models, greys}) require_same_size(name, cells, surface_cells(image));
    return {image.area(), {image}};
  }

  void on_host(HostContext& /*host*/, ImageView<const float> smooth, ImageView<const uchar> image,
               ImageView<const float> weights, AffineModels::ConstView models, ImageView<const float> greys,
               ImageView<float> snapped) const {
    ON_BEST_ISA(host::snap_to_surfaces, smooth, image, weights, models, greys, min_disparity, max_disparity,
                snapped);
  }

  void on_device(DeviceContext& device, OnDevice<Image<float>> smooth, OnDevice<Image<uchar>> image,
                 OnDevice<Image<float>> weights, OnDevice<AffineModels> models, OnDevice<Image<float>> greys,
                 OnDevice<Image<float>> snapped) const {
    device.launch(kernel_file("surfaces.cl"), "snap_to_surfaces", per_pixel(image.shape), smooth, image,
                  weights, image.shape, models, greys, models.shape, min_disparity, max_disparity, snapped);
  }
};

}  // namespace marey::ops
