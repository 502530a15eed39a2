// From a frame's views to the cue images that particles are scored against.
#pragma once

#include "cl_kernels/math/spans.h"
#include "cl_kernels/records/body.h"
#include "engine/images.hpp"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"
#include "marey/pyramid.hpp"
#include "marey/vectors.hpp"

namespace marey::ops {

/// Resamples each view through an upright, undistorted camera aimed at the subject, so that every view
/// has one scale and the search needs no lens model. The views lie one below the other, `aimed_side`
/// wide, with `rows` evenly spaced rows each.
struct AimViews {
  static constexpr auto name = "aim_views";
  /// For the pixels, the aimed cameras' poses, and their focal lengths.
  static constexpr std::array agreement{Agreement::statistical(1, 0.999), Agreement::bounded(1e-4),
                                        Agreement::bounded(0.01)};

  Vec3 up{0, 0, 1};
  int rows = aimed_side;

  [[nodiscard]] Plan<GreyImage, Array<Aim>> plan(const ImageSetShape& images, int cameras,
                                                 NoShape /*state*/) const {
    require_range(name, "the number of cameras", cameras, 1, max_views);
    require_range(name, "the number of images", images.count(), cameras, 2 * cameras);
    require_range(name, "the number of pixels", static_cast<double>(images.pixels()), 1, 2e9);
    require_range(name, "rows", rows, 8, aimed_side);
    const Size size{aimed_side, cameras * rows};
    return {size.area(), {size, cameras}};
  }

  void on_host(HostContext& /*host*/, const GreySet::ConstView& images, std::span<const Camera> cameras,
               const BodyState& state, GreyImage::View aimed, std::span<Aim> aims) const {
    ON_BEST_ISA(host::aim_views, images.data, cameras, state, std::array{up.x, up.y, up.z}, aimed,
                aims.data());
  }

  void on_device(DeviceContext& device, const OnDevice<GreySet>& images, OnDevice<Array<Camera>> cameras,
                 OnDevice<Record<BodyState>> state, OnDevice<GreyImage> aimed,
                 OnDevice<Array<Aim>> aims) const {
    device.launch(kernel_file("aim_views.cl"), "aim_views", {{rows, cameras.shape}, {64, 1}}, images, cameras,
                  state, up, rows, aimed, aims);
  }
};

/// The running sums of each row of the aimed silhouettes, for `ScoreSpans`.
struct BuildSpanTables {
  static constexpr auto name = "span_tables";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<Image<int>> plan(Size aimed) {
    require_range(name, "the width", aimed.width, aimed_side, aimed_side);
    return {aimed.area(), {{math::table_pitch, aimed.height}}};
  }

  static void on_host(HostContext& /*host*/, GreyImage::ConstView aimed, ImageView<int> tables) {
    ON_BEST_ISA(host::span_tables, aimed, tables.data);
  }

  static void on_device(DeviceContext& device, OnDevice<GreyImage> aimed, OnDevice<Image<int>> tables) {
    device.launch(kernel_file("span_tables.cl"), "span_tables", Grid::of_groups(aimed.shape.height, 64),
                  aimed, tables);
  }
};

/// The squared distance to the nearest edge on the subject, up to `edge_reach` pixels, from aimed views
/// with all their rows.
struct MeasureEdgeDistances {
  static constexpr auto name = "edge_distances";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<GreyImage> plan(Size silhouettes, Size greys) {
    require_same_size(name, silhouettes, greys);
    require_same_size(name, silhouettes, {aimed_side, pieces(silhouettes.height, aimed_side) * aimed_side});
    return {silhouettes.area(), {silhouettes}};
  }

  static void on_host(HostContext& /*host*/, GreyImage::ConstView silhouettes, GreyImage::ConstView greys,
                      GreyImage::View distances) {
    ON_BEST_ISA(host::edge_distances, silhouettes, greys, distances);
  }

  static void on_device(DeviceContext& device, OnDevice<GreyImage> silhouettes, OnDevice<GreyImage> greys,
                        OnDevice<GreyImage> distances) {
    device.launch(kernel_file("edge_distances.cl"), "edge_distances",
                  Grid::covering({aimed_side, distances.shape.height / 4}, {32, 8}), silhouettes, greys,
                  distances);
  }
};

}  // namespace marey::ops
