// From poses to where a body's parts lie, in the world and in the views.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/ops/batch.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey::ops {

/// A part is two spheres, or in an image two cone ends, of four floats each.
inline constexpr int floats_per_part = 8;

/// How many parts a batch of spheres holds. A cuboid takes the room of two.
inline int parts_in(BatchShape spheres, bool cuboids) {
  return spheres.fields / floats_per_part / (cuboids ? 2 : 1);
}

/// Forward kinematics: the spheres of every particle's parts.
struct PlaceParts {
  static constexpr auto name = "place_parts";
  static constexpr auto agreement = Agreement::bounded(1e-4);

  int parts = 0;  ///< As the model has them.
  bool cuboids = false;

  [[nodiscard]] Plan<Batch> plan(NoShape /*model*/, NoShape /*state*/, BatchShape poses) const {
    const int pairs = cuboids ? 2 * parts : parts;
    require_range(name, "the number of parts", pairs, 1, max_parts);
    return {std::int64_t{poses.count} * 2 * pairs, {{poses.count, floats_per_part * pairs}}};
  }

  static void on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state,
                      Batch::ConstView poses, Batch::View spheres) {
    ON_BEST_ISA(host::place_parts, model, state, poses.data, poses.count, spheres.data);
  }

  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> poses, OnDevice<Batch> spheres) const {
    device.launch(kernel_file("place_parts.cl"), "place_parts",
                  Grid::in_any_groups({poses.shape.count, 2 * parts_in(spheres.shape, false)}, {64, 1}),
                  model, state, poses, poses.shape.stride(), spheres);
  }
};

/// Every particle's parts as truncated cones in every aimed view.
struct ProjectCones {
  static constexpr auto name = "project_cones";
  static constexpr auto agreement = Agreement::statistical(0.02, 0.999);

  bool cuboids = false;  ///< They are taken as the cones that fill them.

  [[nodiscard]] Plan<Batch> plan(BatchShape spheres, int aims) const {
    const int cones = parts_in(spheres, cuboids) * aims;
    return {std::int64_t{spheres.count} * cones, {{spheres.count, floats_per_part * cones}}};
  }

  void on_host(HostContext& /*host*/, Batch::ConstView spheres, std::span<const Aim> aims,
               Batch::View cones) const {
    ON_BEST_ISA(host::project_cones, spheres.data, spheres.count, parts_in(spheres, cuboids), aims,
                cones.data);
  }

  void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                 OnDevice<Batch> cones) const {
    device.launch(kernel_file("score_cones.cl", {{"SIDES", 1}, {"GROUP", 128}}), "project_cones",
                  Grid::in_any_groups({cones.shape.count, cones.shape.fields / floats_per_part}, {64, 1}),
                  spheres, spheres.shape.stride(), parts_in(spheres.shape, cuboids), aims, cones);
  }
};

/// The parts of a batch of one in every real view, view by view.
struct ProjectSkeleton {
  static constexpr auto name = "project_skeleton";
  static constexpr auto agreement = Agreement::bounded(0.01);

  bool cuboids = false;

  [[nodiscard]] Plan<Array<DrawnPart>> plan(BatchShape spheres, int cameras) const {
    require_range(name, "the number of particles", spheres.count, 1, 1);
    const int count = parts_in(spheres, cuboids) * cameras;
    return {count, {count}};
  }

  void on_host(HostContext& /*host*/, Batch::ConstView spheres, std::span<const Camera> cameras,
               std::span<DrawnPart> drawn) const {
    ON_BEST_ISA(host::project_skeleton, spheres.data, parts_in(spheres, cuboids), cuboids, cameras,
                drawn.data());
  }

  void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Camera>> cameras,
                 OnDevice<Array<DrawnPart>> drawn) const {
    device.launch(kernel_file("project_skeleton.cl"), "project_skeleton", Grid::covering(drawn.shape, 64),
                  spheres, parts_in(spheres.shape, cuboids), cuboids ? 1 : 0, cameras, cameras.shape, drawn);
  }
};

}  // namespace marey::ops
