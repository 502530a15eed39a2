#pragma once

#include <bit>

#include "engine/ops/binding.hpp"
#include "host_tasks/fit_affine.hpp"

namespace marey::ops {

using AffineModels = Image<AffineModel>;

/// Fits an affine model at each point of a grid to the samples that its links let through.
struct FitAffine {
  static constexpr auto name = "fit_affine";
  static constexpr auto agreement = Agreement::statistical(0.01, 0.995);

  int spacing_px = 1;  ///< Of the grid.
  float ridge = 0.3F;  ///< The spread of samples, in squared grid steps, below which a slope is halved.
  int rounds = 2;      ///< Along the rows and then the columns. With two, weight also passes around corners.

  [[nodiscard]] Plan<AffineModels> plan(Size samples, Size links) const {
    require_same_size(name, samples, links);
    require_range(name, "the spacing", spacing_px, 1, 64);
    require_range(name, "the ridge", ridge, 1e-3, 1e3);
    require_range(name, "the number of rounds", rounds, 1, 8);
    return {samples.area(), {samples}};
  }

  void on_host(HostContext& host, ImageView<const SampleSums> samples, ImageView<const GridLinks> links,
               AffineModels::View models) const {
    ON_BEST_ISA(host::fit_affine, host, samples, links, rounds, ridge, static_cast<float>(spacing_px),
                models);
  }

  void on_device(DeviceContext& device, OnDevice<Image<SampleSums>> samples, OnDevice<Image<GridLinks>> links,
                 OnDevice<AffineModels> models) const {
    const Size size = samples.shape;
    const std::array sums{device.scratch<SampleSums>(size.area()), device.scratch<SampleSums>(size.area())};
    for (int pass = 0; pass < 2 * rounds; ++pass) {
      const int is_vertical = pass % 2;
      const int lines = is_vertical != 0 ? size.width : size.height,
                length = is_vertical != 0 ? size.height : size.width;
      // A stretch has about two points.
      const int stretch_bits = std::clamp(static_cast<int>(std::bit_width(length / 2U)), 3, 7);
      device.launch(kernel_file(device, "fit_affine.cl", {{"VERTICAL", is_vertical}}), "spread_sums",
                    Grid::of_groups(pieces(lines, 256 >> stretch_bits), 256).costing(2000 + 400.0 * length),
                    pass == 0 ? DeviceMemory(samples) : sums[1 - is_vertical], links, size, stretch_bits,
                    ridge, pass + 1 == 2 * rounds ? static_cast<float>(spacing_px) : 0.0F, sums[is_vertical],
                    models);
    }
  }
};

}  // namespace marey::ops
