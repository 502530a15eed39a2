// From a frame's views to the cue images that particles are scored against.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/images.hpp"
#include "marey/pyramid.hpp"
#include "marey/vectors.hpp"

namespace marey {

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
                                                 NoShape state) const;
  void on_host(HostContext& host, const GreySet::ConstView& images, std::span<const Camera> cameras,
               const BodyState& state, GreyImage::View aimed, std::span<Aim> aims) const;
  void on_device(DeviceContext& device, const OnDevice<GreySet>& images, OnDevice<Array<Camera>> cameras,
                 OnDevice<Record<BodyState>> state, OnDevice<GreyImage> aimed,
                 OnDevice<Array<Aim>> aims) const;
};

/// The running sums of each row of the aimed silhouettes, for `ScoreSpans`.
struct BuildSpanTables {
  static constexpr auto name = "span_tables";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<Image<int>> plan(Size aimed);
  static void on_host(HostContext& host, GreyImage::ConstView aimed, ImageView<int> tables);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> aimed, OnDevice<Image<int>> tables);
};

/// The squared distance to the nearest edge on the subject, up to `edge_reach` pixels, from aimed views
/// with all their rows.
struct MeasureEdgeDistances {
  static constexpr auto name = "edge_distances";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<GreyImage> plan(Size silhouettes, Size greys);
  static void on_host(HostContext& host, GreyImage::ConstView silhouettes, GreyImage::ConstView greys,
                      GreyImage::View distances);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> silhouettes, OnDevice<GreyImage> greys,
                        OnDevice<GreyImage> distances);
};

}  // namespace marey
