// From poses to where a body's parts lie, in the world and in the views.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/ops/batch.hpp"
#include "marey/operation.hpp"

namespace marey {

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

  [[nodiscard]] Plan<Batch> plan(NoShape model, NoShape state, BatchShape poses) const;
  static void on_host(HostContext& host, const BodyModel& model, const BodyState& state,
                      Batch::ConstView poses, Batch::View spheres);
  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> poses, OnDevice<Batch> spheres) const;
};

/// Every particle's parts as truncated cones in every aimed view.
struct ProjectCones {
  static constexpr auto name = "project_cones";
  static constexpr auto agreement = Agreement::statistical(0.02, 0.999);

  bool cuboids = false;  ///< They are taken as the cones that fill them.

  [[nodiscard]] Plan<Batch> plan(BatchShape spheres, int aims) const;
  void on_host(HostContext& host, Batch::ConstView spheres, std::span<const Aim> aims,
               Batch::View cones) const;
  void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                 OnDevice<Batch> cones) const;
};

/// The parts of a batch of one in every real view, view by view.
struct ProjectSkeleton {
  static constexpr auto name = "project_skeleton";
  static constexpr auto agreement = Agreement::bounded(0.01);

  bool cuboids = false;

  [[nodiscard]] Plan<Array<DrawnPart>> plan(BatchShape spheres, int cameras) const;
  void on_host(HostContext& host, Batch::ConstView spheres, std::span<const Camera> cameras,
               std::span<DrawnPart> drawn) const;
  void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Camera>> cameras,
                 OnDevice<Array<DrawnPart>> drawn) const;
};

}  // namespace marey
