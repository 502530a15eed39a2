// The stages of dense optical flow. Each works at one level of two pyramids.
#pragma once

#include "host_tasks/flow.hpp"

namespace marey::ops {

using Patches = Image<PatchFlow>;

/// Aligns overlapping patches, starting from the `coarser` flow around each or from an `earlier` frame's.
struct SearchPatches {
  static constexpr auto name = "search_patches";
  static constexpr auto agreement = Agreement::statistical(0.05, 0.98);

  int level = 0;
  PatchSearch search{6, 8};

  [[nodiscard]] Plan<Patches> plan(PyramidShape first, PyramidShape second, FieldShape coarser,
                                   FieldShape earlier) const;
  void on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
               FlowField::ConstView coarser, FlowField::ConstView earlier, Patches::View patches) const;
  void on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                 OnDevice<FlowField> coarser, OnDevice<FlowField> earlier, OnDevice<Patches> patches) const;
};

/// Gives each pixel the mean flow of its four patches, weighted by how well each explains it.
struct Densify {
  static constexpr auto name = "densify";
  static constexpr auto agreement = Agreement::bounded(2e-3);

  int level = 0;

  [[nodiscard]] Plan<FlowField> plan(PyramidShape first, PyramidShape second, Size patches) const;
  void on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
               Patches::ConstView patches, FlowField::View field) const;
  void on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                 OnDevice<Patches> patches, OnDevice<FlowField> field) const;
};

/// Variational refinement of the whole field. Each warp linearises it anew, and takes four sweeps.
struct RefineFlow {
  static constexpr auto name = "refine_flow";
  static constexpr auto agreement = Agreement::statistical(0.02, 0.99);

  FlowEnergy energy{};
  int warps = 1;
  int warps_per_median = 0;  ///< A 5x5 median follows each so many warps; 0 is none.
  /// If not 0, each is preceded by a median of 3x3 pixels this far apart, weighted by their likeness and by
  /// how well their flow fits.
  int weighted_median_px = 0;

  [[nodiscard]] Plan<FlowField> plan(PyramidShape first, PyramidShape second, FieldShape field) const;
  void on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
               FlowField::ConstView field, FlowField::View refined) const;
  void on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                 OnDevice<FlowField> field, OnDevice<FlowField> refined) const;
};

/// Lucas and Kanade's step at every pixel, in a tent-shaped window, and a 5x5 median after the last.
struct SolveWindows {
  static constexpr auto name = "solve_windows";
  static constexpr auto agreement = Agreement::statistical(0.02, 0.99);

  int radius = 7;
  int warps = 1;

  [[nodiscard]] Plan<FlowField> plan(PyramidShape first, PyramidShape second, FieldShape field) const;
  void on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
               FlowField::ConstView field, FlowField::View solved) const;
  void on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                 OnDevice<FlowField> field, OnDevice<FlowField> solved) const;
};

/// The same flow at another level, and no longer than `max_px` along either axis.
struct ResampleFlow {
  static constexpr auto name = "resample_flow";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  int level = 0;
  float max_px = 1e6F;

  [[nodiscard]] Plan<FlowField> plan(FieldShape field) const;
  void on_host(HostContext& host, FlowField::ConstView field, FlowField::View resampled) const;
  void on_device(DeviceContext& device, OnDevice<FlowField> field, OnDevice<FlowField> resampled) const;
};

struct ExpandFlow {
  static constexpr auto name = "flow";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  [[nodiscard]] static Plan<FlowImage> plan(FieldShape field);
  static void on_host(HostContext& host, FlowField::ConstView field, FlowImage::View flow);
  static void on_device(DeviceContext& device, OnDevice<FlowField> field, OnDevice<FlowImage> flow);
};

}  // namespace marey::ops
