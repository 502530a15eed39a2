// From poses to where a body's parts lie, in the world and in the views.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/ops/batch.hpp"
#include "scheduler/operation.hpp"

namespace marey {

/// A part is two spheres, or in an image two cone ends, of four floats each.
inline constexpr int floats_per_part = 8;

/// Forward kinematics: the spheres of every particle's parts.
struct PlaceParts {
  static constexpr auto name = "place_parts";
  static constexpr auto agreement = Agreement::bounded(1e-4);

  int parts = 0;  ///< As many as the model has.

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

  [[nodiscard]] static Plan<Batch> plan(BatchShape spheres, int aims);
  static void on_host(HostContext& host, Batch::ConstView spheres, std::span<const Aim> aims,
                      Batch::View cones);
  static void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                        OnDevice<Batch> cones);
};

/// The parts of a batch of one in every real view, view by view.
struct ProjectSkeleton {
  static constexpr auto name = "project_skeleton";
  static constexpr auto agreement = Agreement::bounded(0.01);

  [[nodiscard]] static Plan<Array<DrawnPart>> plan(BatchShape spheres, int cameras);
  static void on_host(HostContext& host, Batch::ConstView spheres, std::span<const Camera> cameras,
                      std::span<DrawnPart> drawn);
  static void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Camera>> cameras,
                        OnDevice<Array<DrawnPart>> drawn);
};

}  // namespace marey
