#include "engine/ops/flow.hpp"

#include "cl_kernels/math/flow_energy.h"
#include "cl_kernels/math/patch_search.h"
#include "engine/limits.hpp"
#include "engine/ops/pyramid_pair.hpp"

namespace marey::ops {
namespace {

Plan<FlowField> plan_warps(const char* task, PyramidShape first, PyramidShape second, FieldShape field,
                           int warps) {
  require_same_size(task, first.size, field.frame);
  require_range(task, "the number of warps", warps, 1, max_warps);
  return {require_pair(task, first, second, field.level).area(), {field}};
}

Size patches_in(Size size) { return {math::patches_along(size.width), math::patches_along(size.height)}; }

/// The passes over a field, which go back and forth between a spare field and the result so as to end there.
struct Passes {
  int warps, warps_per_median;
  int weighted_median_px = 0;

  /// Each pass is called with the field to read and the one to write.
  template <class From, class To, class Warp, class Weighted, class Median>
  void run(From from, To spare, To result, const Warp& warp, const Weighted& weighted_median,
           const Median& median) const {
    const int medians = warps_per_median > 0 ? warps / warps_per_median : 0;
    int left = warps + medians * (weighted_median_px > 0 ? 2 : 1);
    const auto pass = [&](const auto& body) {
      const To to = --left % 2 == 0 ? result : spare;
      body(from, to);
      from = to;
    };
    for (int done = 1; done <= warps; ++done) {
      pass(warp);
      if (warps_per_median == 0 || done % warps_per_median != 0) continue;
      if (weighted_median_px > 0) pass(weighted_median);
      pass(median);
    }
  }
};

template <class Warp>
void run_on_host(HostContext& host, Passes passes, host::ImagePair images, FlowField::ConstView field,
                 FlowField::View result, const Warp& warp) {
  const FlowField::View spare{host.scratch<float>(field.row(2, 0) - field.data).data(), field.layout};
  passes.run(
      field, spare, result, warp,
      [&](host::Field from, FlowField::View to) {
        ON_BEST_ISA(host::weighted_median_flow, images, from, passes.weighted_median_px, to);
      },
      [](host::Field from, FlowField::View to) { ON_BEST_ISA(host::median_flow, from, to); });
}

/// For each item of the kernel `relax`.
int relaxed_rows(DeviceContext& device) {
  return is_lean(device, "refine_flow.cl") ? 2 : choose_number(device, "relax.rows", {4, 6});
}

/// The launches that both refinements are made of.
struct DeviceRefinement {
  DeviceContext& device;
  OnDevice<Pyramid> first, second;
  OnDevice<FlowField> field;
  int window_radius;  ///< 0 for tied equations.
  FieldLayout layout = field.shape.layout();
  Program program = kernel_file(device, "refine_flow.cl",
                                {{"RADIUS", std::max(window_radius, 1)}, {"ROWS", relaxed_rows(device)}});
  Grid tiles{{pieces(layout.width, 32), pieces(layout.height, 16)}, {32, 8}};
  DeviceMemory equations =
      device.scratch<float>((window_radius > 0 ? 5 : math::coupled_equation_floats) * field.shape.plane());

  template <class Solve>
  void run(FlowEnergy energy, Passes passes, DeviceMemory result, const Solve& solve) const {
    const auto warp = [&](DeviceMemory from, DeviceMemory to) {
      device.launch(program, "linearise", tiles, first, second, level_of(first.shape, layout.level), from,
                    layout, energy, window_radius, equations);
      solve(from, to);
    };
    const auto median = [&](DeviceMemory from, DeviceMemory to) {
      device.launch(program, "median_flow", per_pixel({layout.width, pieces(layout.height, 4)}), from, layout,
                    to);
    };
    const auto weighted_median = [&](DeviceMemory from, DeviceMemory to) {
      const math::PyramidLevel level = level_of(first.shape, layout.level);
      const DeviceMemory trust = equations;  // They are not needed between warps.
      device.launch(program, "rate_flow", tiles, first, second, level, from, layout, trust);
      device.launch(program, "weighted_median_flow", per_pixel(field.shape.size()), first, level, trust, from,
                    layout, passes.weighted_median_px, to);
    };
    passes.run(DeviceMemory(field), device.scratch<float>(2 * field.shape.plane()), result, warp,
               weighted_median, median);
  }
};

}  // namespace

Plan<Patches> SearchPatches::plan(PyramidShape first, PyramidShape second, FieldShape coarser,
                                  FieldShape earlier) const {
  for (const FieldShape field : {coarser, earlier}) require_same_size(name, first.size, field.frame);
  require_range(name, "the number of candidates", search.candidates, 1, 34);
  require_range(name, "the number of iterations", search.iterations, 0, 100);
  const Size patches = patches_in(require_pair(name, first, second, level));
  return {patches.area() * patch_side, {patches}};
}

void SearchPatches::on_host(HostContext& /*host*/, Pyramid::ConstView first, Pyramid::ConstView second,
                            FlowField::ConstView coarser, FlowField::ConstView earlier,
                            Patches::View patches) const {
  ON_BEST_ISA(host::search_patches, {first[level], second[level]}, level, coarser, earlier, search, patches);
}

void SearchPatches::on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                              OnDevice<FlowField> coarser, OnDevice<FlowField> earlier,
                              OnDevice<Patches> patches) const {
  device.launch(kernel_file(device, "search_patches.cl"), "search_patches",
                Grid{{pieces(patches.shape.width, 16), patches.shape.height}, {16, patch_side}}.costing(
                    1000.0 * (2 + search.candidates + search.iterations)),
                first, second, level_of(first.shape, level), level, coarser, coarser.shape.layout(), earlier,
                earlier.shape.layout(), search, patches);
}

Plan<FlowField> Densify::plan(PyramidShape first, PyramidShape second, Size patches) const {
  const Size size = require_pair(name, first, second, level);
  require_same_size(name, patches, patches_in(size));
  return {size.area(), {{first.size, level}}};
}

void Densify::on_host(HostContext& /*host*/, Pyramid::ConstView first, Pyramid::ConstView second,
                      Patches::ConstView patches, FlowField::View field) const {
  ON_BEST_ISA(host::densify, {first[level], second[level]}, patches, field);
}

void Densify::on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                        OnDevice<Patches> patches, OnDevice<FlowField> field) const {
  device.launch(kernel_file(device, "search_patches.cl"), "densify", per_pixel(field.shape.size()), first,
                second, level_of(first.shape, level), patches, field, field.shape.layout());
}

Plan<FlowField> RefineFlow::plan(PyramidShape first, PyramidShape second, FieldShape field) const {
  require_range(name, "the weighted median's spacing", weighted_median_px, 0, 8);
  return plan_warps(name, first, second, field, warps);
}

void RefineFlow::on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
                         FlowField::ConstView field, FlowField::View refined) const {
  const host::ImagePair images{first[field.layout.level], second[field.layout.level]};
  run_on_host(
      host, {warps, warps_per_median, weighted_median_px}, images, field, refined,
      [&](host::Field from, FlowField::View to) { ON_BEST_ISA(host::relax_flow, images, from, energy, to); });
}

void RefineFlow::on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                           OnDevice<FlowField> field, OnDevice<FlowField> refined) const {
  const DeviceRefinement on{device, first, second, field, 0};
  constexpr int rims = 2 * (half_sweeps - 1);
  const bool lean = is_lean(device, "refine_flow.cl");
  const Size group = lean ? Size{16, 16} : Size{32, 8};
  const Size inner{2 * group.width - rims - (lean ? 0 : 2), relaxed_rows(device) * group.height - rims};
  const Grid tiles =
      Grid{{pieces(on.layout.width, inner.width), pieces(on.layout.height, inner.height)}, group}.costing(
          10e3);
  on.run(energy, {warps, warps_per_median, weighted_median_px}, refined,
         [&](DeviceMemory from, DeviceMemory to) {
           device.launch(on.program, "relax", tiles, on.equations, from, on.layout, to);
         });
}

Plan<FlowField> SolveWindows::plan(PyramidShape first, PyramidShape second, FieldShape field) const {
  require_range(name, "the radius", radius, 1, max_window_radius);
  return plan_warps(name, first, second, field, warps);
}

void SolveWindows::on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
                           FlowField::ConstView field, FlowField::View solved) const {
  const host::ImagePair images{first[field.layout.level], second[field.layout.level]};
  run_on_host(host, {warps, warps}, images, field, solved, [&](host::Field from, FlowField::View to) {
    ON_BEST_ISA(host::solve_windows, images, from, radius, to);
  });
}

void SolveWindows::on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                             OnDevice<FlowField> field, OnDevice<FlowField> solved) const {
  const DeviceRefinement on{device, first, second, field, radius};
  on.run({.brightness = 1}, {warps, warps}, solved, [&](DeviceMemory from, DeviceMemory to) {
    device.launch(on.program, "solve_windows", on.tiles.costing(2000.0 + 800 * radius), on.equations, from,
                  on.layout, to);
  });
}

Plan<FlowField> ResampleFlow::plan(FieldShape field) const {
  require_range(name, "the level", level, 0, BuildPyramid::most_levels);
  const FieldShape resampled{field.frame, level};
  return {resampled.size().area(), {resampled}};
}

void ResampleFlow::on_host(HostContext& /*host*/, FlowField::ConstView field,
                           FlowField::View resampled) const {
  ON_BEST_ISA(host::resample_flow, field, max_px, resampled);
}

void ResampleFlow::on_device(DeviceContext& device, OnDevice<FlowField> field,
                             OnDevice<FlowField> resampled) const {
  device.launch(kernel_file("resample_flow.cl"), "resample_flow", per_pixel(resampled.shape.size()), field,
                field.shape.layout(), max_px, resampled, resampled.shape.layout());
}

Plan<FlowImage> ExpandFlow::plan(FieldShape field) { return {field.frame.area(), {field.frame}}; }

void ExpandFlow::on_host(HostContext& /*host*/, FlowField::ConstView field, FlowImage::View flow) {
  ON_BEST_ISA(host::expand_flow, field, flow);
}

void ExpandFlow::on_device(DeviceContext& device, OnDevice<FlowField> field, OnDevice<FlowImage> flow) {
  device.launch(kernel_file("resample_flow.cl"), "expand_flow", per_pixel(flow.shape), field,
                field.shape.layout(), flow, flow.shape.width, flow.shape.height);
}

}  // namespace marey::ops

namespace marey {

FieldLayout FieldShape::layout() const {
  const auto [width, height] = size();
  return {width, height, 32 * pieces(width, 32), level};
}

Plan<GreyImage> CheckFlow::plan(Size ahead, Size back) {
  require_same_size(name, ahead, back);
  return {ahead.area(), {ahead}};
}

void CheckFlow::on_host(HostContext& /*host*/, FlowImage::ConstView ahead, FlowImage::ConstView back,
                        GreyImage::View valid) {
  ON_BEST_ISA(host::check_flow, ahead, back, valid);
}

void CheckFlow::on_device(DeviceContext& device, OnDevice<FlowImage> ahead, OnDevice<FlowImage> back,
                          OnDevice<GreyImage> valid) {
  device.launch(kernel_file("resample_flow.cl"), "check_flow", per_pixel(valid.shape), ahead, back,
                valid.shape.width, valid.shape.height, valid);
}

}  // namespace marey
