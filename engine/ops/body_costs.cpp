#include "engine/ops/body_costs.hpp"

#include "cl_kernels/math/cones.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey {
namespace {

/// The widest vector of a host body.
constexpr int particles_per_piece = 16;

Range particles_in(Range part, int count) {
  return {part.begin * particles_per_piece, std::min(part.end * particles_per_piece, count)};
}

struct ConeCounts {
  int views;
  int parts;
  float weight;  ///< Turns the sum of whole-number errors into a mean.

  ConeCounts(BatchShape cones, Size cues, int sides)
      : views(cues.height / aimed_side),
        parts(cones.fields / floats_per_part / views),
        weight(1 / static_cast<float>(math::cone_error_unit * views * parts * sides)) {}
};

}  // namespace

Plan<Batch> CheckPoses::plan(NoShape /*model*/, NoShape /*state*/, BatchShape poses,
                             BatchShape spheres) const {
  require_range(name, "the number of particles", spheres.count, poses.count, poses.count);
  return {std::int64_t{poses.count} * std::max(contacts, 1), {{poses.count, 1}}};
}

void CheckPoses::on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state,
                         Batch::ConstView poses, Batch::ConstView spheres, Batch::View costs) const {
  ON_BEST_ISA(host::check_poses, model, state, prior, poses.data, spheres.data, poses.count, costs.data);
}

void CheckPoses::on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model,
                           OnDevice<Record<BodyState>> state, OnDevice<Batch> poses, OnDevice<Batch> spheres,
                           OnDevice<Batch> costs) const {
  device.launch(kernel_file("check_poses.cl"), "check_poses",
                Grid::covering({poses.shape.count, 16}, {16, 16}), model, state, prior, poses, spheres,
                poses.shape.stride(), costs);
}

Plan<Batch> ScoreSpans::plan(BatchShape spheres, int aims, Size tables, BatchShape earlier) {
  require_range(name, "the number of particles", earlier.count, spheres.count, spheres.count);
  require_range(name, "the rows of a view", static_cast<double>(tables.height) / aims, 1, aimed_side);
  return {std::int64_t{spheres.count} * tables.height,
          {earlier},
          Split::evenly(pieces(spheres.count, particles_per_piece), particles_per_piece * sizeof(float))};
}

void ScoreSpans::on_host(HostContext& host, Batch::ConstView spheres, std::span<const Aim> aims,
                         ImageView<const int> tables, Batch::ConstView earlier, Batch::View costs) const {
  const int rows = tables.size.height / static_cast<int>(aims.size());
  ON_BEST_ISA(host::score_spans, host, spheres.data, spheres.count, particles_in(host.range(), spheres.count),
              parts_in(spheres, cuboids), cuboids, aims, tables.data, rows, earlier.data, costs.data);
}

void ScoreSpans::on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                           OnDevice<Image<int>> tables, OnDevice<Batch> earlier,
                           OnDevice<Batch> costs) const {
  const int group = choose_number(device, "score_spans.group", {128, 64, 256});
  const Range particles = particles_in(device.range(), spheres.shape.count);
  device.launch(
      kernel_file("score_spans.cl",
                  {{"PARTS", parts_in(spheres.shape, cuboids)}, {"CUBOIDS", cuboids}, {"GROUP", group}}),
      "score_spans", Grid::of_groups(particles.size(), group).from({particles.begin * group, 0}), spheres,
      spheres.shape.stride(), aims, aims.shape, tables, tables.shape.height / aims.shape, earlier, costs);
}

Plan<Batch> ScoreArmEdges::plan(NoShape /*model*/, BatchShape spheres, int cameras,
                                const ImageSetShape& colours, BatchShape earlier) {
  require_range(name, "the number of particles", earlier.count, spheres.count, spheres.count);
  require_range(name, "the number of cameras", cameras, colours.count(), colours.count());
  return {std::int64_t{spheres.count} * cameras * 2, {earlier}};
}

void ScoreArmEdges::on_host(HostContext& /*host*/, const BodyModel& model, Batch::ConstView spheres,
                            std::span<const Camera> cameras, const ColourSet::ConstView& colours,
                            Batch::ConstView earlier, Batch::View costs) {
  ON_BEST_ISA(host::score_arm_edges, model, spheres.data, spheres.count, cameras,
              reinterpret_cast<const uchar*>(colours.data), earlier.data, costs.data);
}

void ScoreArmEdges::on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model,
                              OnDevice<Batch> spheres, OnDevice<Array<Camera>> cameras,
                              const OnDevice<ColourSet>& colours, OnDevice<Batch> earlier,
                              OnDevice<Batch> costs) {
  device.launch(kernel_file("score_arm_edges.cl"), "score_arm_edges",
                Grid::covering({spheres.shape.count, 8}, {16, 8}), model, spheres, spheres.shape.stride(),
                cameras, cameras.shape, colours, earlier, costs);
}

template <int Sides>
Plan<Batch> ScoreCones<Sides>::plan(BatchShape cones, Size cues, BatchShape earlier) {
  require_range(name, "the number of particles", earlier.count, cones.count, cones.count);
  require_same_size(name, cues, {aimed_side, pieces(cues.height, aimed_side) * aimed_side});
  return {std::int64_t{cones.count} * (cones.fields / floats_per_part) * Sides, {earlier}};
}

template <int Sides>
void ScoreCones<Sides>::on_host(HostContext& /*host*/, Batch::ConstView cones, GreyImage::ConstView cues,
                                Batch::ConstView earlier, Batch::View costs) {
  const auto [views, parts, weight] = ConeCounts(cones, cues.size, Sides);
  ON_BEST_ISA(host::score_cones, cones.data, cones.count, parts, views, cues.data, Sides, weight,
              earlier.data, costs.data);
}

template <int Sides>
void ScoreCones<Sides>::on_device(DeviceContext& device, OnDevice<Batch> cones, OnDevice<GreyImage> cues,
                                  OnDevice<Batch> earlier, OnDevice<Batch> costs) {
  const auto [views, parts, weight] = ConeCounts(cones.shape, cues.shape, Sides);
  const int group = choose_number(device, "score_cones.group", {128, 64, 256});
  device.launch(kernel_file("score_cones.cl", {{"SIDES", Sides}, {"GROUP", group}}), "score_cones",
                Grid::of_groups(cones.shape.count, group), cones, cones.shape.stride(), parts, views, cues,
                weight, earlier, costs);
}

template struct ScoreCones<1>;
template struct ScoreCones<2>;

Plan<Array<FitCounts>> CountFit::plan(NoShape /*model*/, BatchShape spheres, int aims, Size aimed) {
  require_range(name, "the number of particles", spheres.count, 1, 1);
  require_range(name, "the width", aimed.width, aimed_side, aimed_side);
  return {std::int64_t{aims} * std::min<int>(aimed.height / aims, fit_rows) * aimed_side, {aims * fit_bands}};
}

void CountFit::on_host(HostContext& /*host*/, const BodyModel& model, Batch::ConstView spheres,
                       std::span<const Aim> aims, GreyImage::ConstView aimed, std::span<FitCounts> bands) {
  ON_BEST_ISA(host::count_fit, model, spheres.data, aims, aimed, bands.data());
}

void CountFit::on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Batch> spheres,
                         OnDevice<Array<Aim>> aims, OnDevice<GreyImage> aimed,
                         OnDevice<Array<FitCounts>> bands) {
  device.launch(kernel_file("count_fit.cl"), "count_fit", {{fit_bands, aims.shape}, {256, 1}}, model, spheres,
                aims, aimed, aimed.shape.height / aims.shape, bands);
}

}  // namespace marey
