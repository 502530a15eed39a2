#pragma once

#include "cl_kernels/math/sweep.h"
#include "engine/images.hpp"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/volume.hpp"

namespace marey::ops {

/// The best plane for each pixel of the first view, by correlation with the others. The cameras are given in
/// the frame of the first.
struct SweepPlanes {
  static constexpr auto name = "sweep";
  /// For each field of a `Pick`. Rounding can move a cost by 1. On a dark and flat background it moves most,
  /// and the paths add them up. Where planes lie close together, it then decides among them.
  static constexpr auto of_totals = Agreement::statistical(10, 0.97);
  static constexpr std::array agreement{
      Agreement::statistical(0, 0.85), of_totals, of_totals, of_totals, of_totals,
      Agreement::statistical(1, 0.97)};

  Sweep sweep;
  int radius;
  VolumeSearch search;

  [[nodiscard]] Plan<Picks> plan(const ImageSetShape& views, int cameras) const {
    require_range(name, "the number of views", sweep.views, 2,
                  std::min({max_sweep_views, views.count(), cameras}));
    require_range(name, "the window's radius", radius, 1, math::max_sweep_radius);
    search.check(name, views.size_of(0));
    return {views.size_of(0).area(), {views.size_of(0)}};
  }

  void on_host(HostContext& host, GreySet::ConstView views, std::span<const Camera> cameras,
               Picks::View picks) const {
    const host::FillBand fill = ON_BEST_ISA(host::sweep_costs, views.data, cameras.data(), sweep, radius);
    ON_BEST_ISA(host::pick_levels, host, search.bands(picks.size), fill, views[0], search.smoothness, picks);
  }

  void on_device(DeviceContext& device, OnDevice<GreySet> views, OnDevice<Array<Camera>> cameras,
                 OnDevice<Picks> picks) const {
    const Program program =
        kernel_file(device, "sweep.cl", {{"RADIUS", radius}, {"KEPT", math::kept_views(sweep)}});
    // Even a single group would take too long over all planes of many views.
    constexpr double max_item_flops = 2e6;
    const double word_flops = 4 * (sweep.views - 1) * (1000 + 16 * std::pow(2 * radius + 1, 2));
    const int words_at_once = std::max(static_cast<int>(max_item_flops / word_flops), 1);
    search.launch(device, views, picks, [&](Band band, int words, DeviceMemory costs) {
      for (int first = 0; first < words; first += words_at_once) {
        const Range own{first, std::min(first + words_at_once, words)};
        device.launch(program, "sweep_costs",
                      Grid::covering({band.width, band.rows}, {16, 16}).costing(own.size() * word_flops),
                      views, cameras, sweep, band, words, own, costs);
      }
    });
  }
};

/// Depth along the first camera's axis, and its confidence.
struct DepthOfPicks {
  static constexpr auto name = "depth";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  DepthRule rule;

  [[nodiscard]] Plan<Image<float>, GreyImage> plan(Size picks, const ImageSetShape& views) const {
    require_same_size(name, picks, views.size_of(0));
    require_range(name, "the grey of shadows", rule.shadow_grey, 1, 256);
    return {picks.area(), {picks, picks}};
  }

  void on_host(HostContext& /*host*/, Picks::ConstView picks, GreySet::ConstView views,
               ImageView<float> depth, GreyImage::View confidence) const {
    ON_BEST_ISA(host::depth_of_picks, picks, views[0], rule, depth, confidence);
  }

  void on_device(DeviceContext& device, OnDevice<Picks> picks, OnDevice<GreySet> views,
                 OnDevice<Image<float>> depth, OnDevice<GreyImage> confidence) const {
    device.launch(kernel_file("depth.cl"), "depth_of_picks", per_pixel(picks.shape), picks, views,
                  picks.shape, rule, depth, confidence);
  }
};

}  // namespace marey::ops
