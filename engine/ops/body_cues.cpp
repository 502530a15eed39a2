#include "engine/ops/body_cues.hpp"

#include "cl_kernels/math/spans.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey {

Plan<GreyImage, Array<Aim>> AimViews::plan(const ImageSetShape& images, int cameras,
                                           NoShape /*state*/) const {
  require_range(name, "the number of cameras", cameras, 1, max_views);
  require_range(name, "the number of images", images.count(), cameras, 2 * cameras);
  require_range(name, "the number of pixels", static_cast<double>(images.pixels()), 1, 2e9);
  require_range(name, "rows", rows, 8, aimed_side);
  const Size size{aimed_side, cameras * rows};
  return {size.area(), {size, cameras}};
}

void AimViews::on_host(HostContext& /*host*/, const GreySet::ConstView& images,
                       std::span<const Camera> cameras, const BodyState& state, GreyImage::View aimed,
                       std::span<Aim> aims) const {
  ON_BEST_ISA(host::aim_views, images.data, cameras, state, std::array{up.x, up.y, up.z}, aimed, aims.data());
}

void AimViews::on_device(DeviceContext& device, const OnDevice<GreySet>& images,
                         OnDevice<Array<Camera>> cameras, OnDevice<Record<BodyState>> state,
                         OnDevice<GreyImage> aimed, OnDevice<Array<Aim>> aims) const {
  device.launch(kernel_file("aim_views.cl"), "aim_views", {{rows, cameras.shape}, {64, 1}}, images, cameras,
                state, up, rows, aimed, aims);
}

Plan<Image<int>> BuildSpanTables::plan(Size aimed) {
  require_range(name, "the width", aimed.width, aimed_side, aimed_side);
  return {aimed.area(), {{math::table_pitch, aimed.height}}};
}

void BuildSpanTables::on_host(HostContext& /*host*/, GreyImage::ConstView aimed, ImageView<int> tables) {
  ON_BEST_ISA(host::span_tables, aimed, tables.data);
}

void BuildSpanTables::on_device(DeviceContext& device, OnDevice<GreyImage> aimed,
                                OnDevice<Image<int>> tables) {
  device.launch(kernel_file("span_tables.cl"), "span_tables", Grid::of_groups(aimed.shape.height, 64), aimed,
                tables);
}

Plan<GreyImage> MeasureEdgeDistances::plan(Size silhouettes, Size greys) {
  require_same_size(name, silhouettes, greys);
  require_same_size(name, silhouettes, {aimed_side, pieces(silhouettes.height, aimed_side) * aimed_side});
  return {silhouettes.area(), {silhouettes}};
}

void MeasureEdgeDistances::on_host(HostContext& /*host*/, GreyImage::ConstView silhouettes,
                                   GreyImage::ConstView greys, GreyImage::View distances) {
  ON_BEST_ISA(host::edge_distances, silhouettes, greys, distances);
}

void MeasureEdgeDistances::on_device(DeviceContext& device, OnDevice<GreyImage> silhouettes,
                                     OnDevice<GreyImage> greys, OnDevice<GreyImage> distances) {
  device.launch(kernel_file("edge_distances.cl"), "edge_distances",
                Grid::covering({aimed_side, distances.shape.height / 4}, {32, 8}), silhouettes, greys,
                distances);
}

}  // namespace marey
