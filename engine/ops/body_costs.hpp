// What a particle costs. `CheckPoses` begins the sum, and each likelihood adds its term to it.
#pragma once

#include "cl_kernels/math/cones.h"
#include "engine/images.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/body_parts.hpp"
#include "host_tasks/body.hpp"
#include "marey/camera.h"
#include "marey/pyramid.hpp"

namespace marey::ops {

/// Joint limits, limbs that pass through each other, and weak priors. The paper's "particle selection".
struct CheckPoses {
  static constexpr auto name = "check_poses";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  PosePrior prior{};
  int contacts = 0;  ///< As many as the model has.

  [[nodiscard]] Plan<Batch> plan(NoShape /*model*/, NoShape /*state*/, BatchShape poses,
                                 BatchShape spheres) const {
    require_range(name, "the number of particles", spheres.count, poses.count, poses.count);
    return {std::int64_t{poses.count} * std::max(contacts, 1), {{poses.count, 1}}};
  }

  void on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state, Batch::ConstView poses,
               Batch::ConstView spheres, Batch::View costs) const {
    ON_BEST_ISA(host::check_poses, model, state, prior, poses.data, spheres.data, poses.count, costs.data);
  }

  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> poses, OnDevice<Batch> spheres, OnDevice<Batch> costs) const {
    device.launch(kernel_file("check_poses.cl"), "check_poses",
                  Grid::covering({poses.shape.count, 16}, {16, 16}), model, state, prior, poses, spheres,
                  poses.shape.stride(), costs);
  }
};

/// Adds the weighted area where body and silhouettes differ, over the silhouettes' area.
struct ScoreSpans {
  static constexpr auto name = "score_spans";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  bool cuboids = false;

  [[nodiscard]] static Plan<Batch> plan(BatchShape spheres, int aims, Size tables, BatchShape earlier) {
    require_range(name, "the number of particles", earlier.count, spheres.count, spheres.count);
    require_range(name, "the rows of a view", static_cast<double>(tables.height) / aims, 1, aimed_side);
    return {std::int64_t{spheres.count} * tables.height,
            {earlier},
            Split::evenly(pieces(spheres.count, particles_per_piece), particles_per_piece * sizeof(float))};
  }

  void on_host(HostContext& host, Batch::ConstView spheres, std::span<const Aim> aims,
               ImageView<const int> tables, Batch::ConstView earlier, Batch::View costs) const {
    const int rows = tables.size.height / static_cast<int>(aims.size());
    ON_BEST_ISA(host::score_spans, host, spheres.data, spheres.count,
                particles_in(host.range(), spheres.count), parts_in(spheres, cuboids), cuboids, aims,
                tables.data, rows, earlier.data, costs.data);
  }

  void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                 OnDevice<Image<int>> tables, OnDevice<Batch> earlier, OnDevice<Batch> costs) const {
    const int group = choose_number(device, "score_spans.group", {128, 64, 160, 256});
    const Range particles = particles_in(device.range(), spheres.shape.count);
    device.launch(
        kernel_file(device, "score_spans.cl",
                    {{"PARTS", parts_in(spheres.shape, cuboids)}, {"CUBOIDS", cuboids}, {"GROUP", group}}),
        "score_spans",
        Grid::of_groups(particles.size(), group)
            .from({particles.begin * group, 0})
            .costing(2000 + 5000.0 * tables.shape.height / group),
        spheres, spheres.shape.stride(), aims, aims.shape, tables, tables.shape.height / aims.shape, earlier,
        costs);
  }

 private:
  /// The widest vector of a host body.
  static constexpr int particles_per_piece = 16;

  static Range particles_in(Range part, int count) {
    return {part.begin * particles_per_piece, std::min(part.end * particles_per_piece, count)};
  }
};

/// Rewards an arm in front of the trunk for edges along its sides, and charges it for their lack.
struct ScoreArmEdges {
  static constexpr auto name = "score_arm_edges";
  static constexpr auto agreement = Agreement::statistical(1e-5, 0.9);

  [[nodiscard]] static Plan<Batch> plan(NoShape /*model*/, BatchShape spheres, int cameras,
                                        const ImageSetShape& colours, BatchShape earlier) {
    require_range(name, "the number of particles", earlier.count, spheres.count, spheres.count);
    require_range(name, "the number of cameras", cameras, colours.count(), colours.count());
    return {std::int64_t{spheres.count} * cameras * 2, {earlier}};
  }

  static void on_host(HostContext& /*host*/, const BodyModel& model, Batch::ConstView spheres,
                      std::span<const Camera> cameras, const ColourSet::ConstView& colours,
                      Batch::ConstView earlier, Batch::View costs) {
    ON_BEST_ISA(host::score_arm_edges, model, spheres.data, spheres.count, cameras,
                reinterpret_cast<const uchar*>(colours.data), earlier.data, costs.data);
  }

  static void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Batch> spheres,
                        OnDevice<Array<Camera>> cameras, const OnDevice<ColourSet>& colours,
                        OnDevice<Batch> earlier, OnDevice<Batch> costs) {
    device.launch(kernel_file(device, "score_arm_edges.cl"), "score_arm_edges",
                  Grid::covering({spheres.shape.count, 8}, {16, 8}).costing(3000.0 * (cameras.shape + 4)),
                  model, spheres, spheres.shape.stride(), cameras, cameras.shape, colours, earlier, costs);
  }
};

/// Adds the mean squared error of points sampled on the cones: with one "side", of points inside them
/// against the aimed silhouettes; with two, of points along their sides against the edge distances.
template <int Sides>
struct ScoreCones {
  static constexpr auto name = Sides == 1 ? "score_silhouettes" : "score_edges";
  static constexpr auto agreement = Agreement::bounded(5e-3);

  [[nodiscard]] static Plan<Batch> plan(BatchShape cones, Size cues, BatchShape earlier) {
    require_range(name, "the number of particles", earlier.count, cones.count, cones.count);
    require_same_size(name, cues, {aimed_side, pieces(cues.height, aimed_side) * aimed_side});
    return {std::int64_t{cones.count} * (cones.fields / floats_per_part) * Sides, {earlier}};
  }

  static void on_host(HostContext& /*host*/, Batch::ConstView cones, GreyImage::ConstView cues,
                      Batch::ConstView earlier, Batch::View costs) {
    const auto [views, parts, weight] = ConeCounts(cones, cues.size, Sides);
    ON_BEST_ISA(host::score_cones, cones.data, cones.count, parts, views, cues.data, Sides, weight,
                earlier.data, costs.data);
  }

  static void on_device(DeviceContext& device, OnDevice<Batch> cones, OnDevice<GreyImage> cues,
                        OnDevice<Batch> earlier, OnDevice<Batch> costs) {
    const auto [views, parts, weight] = ConeCounts(cones.shape, cues.shape, Sides);
    const int group = choose_number(device, "score_cones.group", {128, 64, 256});
    device.launch(kernel_file("score_cones.cl", {{"SIDES", Sides}, {"GROUP", group}}), "score_cones",
                  Grid::of_groups(cones.shape.count, group).costing(2000 + 20e3 * views * parts / group),
                  cones, cones.shape.stride(), parts, views, cues, weight, earlier, costs);
  }

 private:
  struct ConeCounts {
    int views;
    int parts;
    float weight;  ///< Turns the sum of whole-number errors into a mean.

    ConeCounts(BatchShape cones, Size cues, int sides)
        : views(cues.height / aimed_side),
          parts(cones.fields / floats_per_part / views),
          weight(1 / static_cast<float>(math::cone_error_unit * views * parts * sides)) {}
  };
};
using ScoreSilhouettes = ScoreCones<1>;
using ScoreEdges = ScoreCones<2>;

/// How a batch of one covers the aimed silhouettes: `fit_bands` sums for each view.
struct CountFit {
  static constexpr auto name = "count_fit";
  static constexpr auto agreement = Agreement::bounded(2);

  [[nodiscard]] static Plan<Array<FitCounts>> plan(NoShape /*model*/, BatchShape spheres, int aims,
                                                   Size aimed) {
    require_range(name, "the number of particles", spheres.count, 1, 1);
    require_range(name, "the width", aimed.width, aimed_side, aimed_side);
    return {std::int64_t{aims} * std::min<int>(aimed.height / aims, fit_rows) * aimed_side,
            {aims * fit_bands}};
  }

  static void on_host(HostContext& /*host*/, const BodyModel& model, Batch::ConstView spheres,
                      std::span<const Aim> aims, GreyImage::ConstView aimed, std::span<FitCounts> bands) {
    ON_BEST_ISA(host::count_fit, model, spheres.data, aims, aimed, bands.data());
  }

  static void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Batch> spheres,
                        OnDevice<Array<Aim>> aims, OnDevice<GreyImage> aimed,
                        OnDevice<Array<FitCounts>> bands) {
    device.launch(kernel_file("count_fit.cl"), "count_fit", {{fit_bands, aims.shape}, {256, 1}}, model,
                  spheres, aims, aimed, aimed.shape.height / aims.shape, bands);
  }
};

}  // namespace marey::ops
