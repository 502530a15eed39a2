// The annealed particle filter's own steps: drawing, resampling, and the estimate that a frame ends on.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/limits.hpp"
#include "engine/ops/batch.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey::ops {

/// The best particle's index, then as many indices as there are particles, each in proportion to its weight.
using Survivors = Array<int>;

/// Draws a batch of poses from a scored one. Particle 0 is the best so far, unchanged.
struct ProposePoses {
  static constexpr auto name = "propose";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  Proposal how;

  [[nodiscard]] Plan<Batch> plan(NoShape /*model*/, NoShape /*state*/, BatchShape old_poses,
                                 BatchShape old_costs, int survivors) const {
    require_range(name, "the number of particles", how.count, 1, max_particles);
    require_range(name, "the number of survivors", survivors - 1, old_poses.count, old_poses.count);
    if (how.kind == newton_steps)
      require_range(name, "the number of probes", old_costs.count, 2 * old_poses.fields + 1, max_particles);
    return {std::int64_t{how.count} * old_poses.fields, {{how.count, old_poses.fields}}};
  }

  void on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state,
               Batch::ConstView old_poses, Batch::ConstView old_costs, Survivors::ConstView survivors,
               Batch::View poses) const {
    ON_BEST_ISA(host::propose, model, state, how, old_poses.data, old_costs.data, survivors.data(),
                old_poses.count, poses.data);
  }

  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> old_poses, OnDevice<Batch> old_costs, OnDevice<Survivors> survivors,
                 OnDevice<Batch> poses) const {
    device.launch(kernel_file("propose.cl"), "propose",
                  Grid::in_any_groups({how.count, poses.shape.fields}, {64, 1}), model, state, how, old_poses,
                  old_costs, survivors, old_poses.shape.count, poses);
  }
};

/// Weighs particles at the temperature where the share `survival` of them lives on, and resamples them.
struct Resample {
  static constexpr auto name = "resample";
  static constexpr auto agreement = Agreement::statistical(0, 0.9);

  float survival = 0.15F;

  [[nodiscard]] Plan<Survivors> plan(BatchShape costs) const {
    require_range(name, "the number of particles", costs.count, 1, max_particles);
    require_range(name, "the survival rate", survival, 0, 1);
    return {costs.count, {costs.count + 1}};
  }

  void on_host(HostContext& host, Batch::ConstView costs, Survivors::View survivors) const {
    ON_BEST_ISA(host::resample, host, costs.data, costs.count, survival, survivors.data());
  }

  void on_device(DeviceContext& device, OnDevice<Batch> costs, OnDevice<Survivors> survivors) const {
    device.launch(kernel_file("resample.cl", {{"EACH", pieces(costs.shape.count, 256)}}), "resample",
                  Grid::of_groups(1, 256), costs, costs.shape.count, survival, survivors);
  }
};

/// The frame's pose, as the next frame's state and as a batch of one.
struct EstimatePose {
  static constexpr auto name = "estimate";
  static constexpr auto agreement = Agreement::bounded(1e-4);

  bool averages = true;  ///< The weighted mean; otherwise the best particle.

  [[nodiscard]] static Plan<Record<BodyState>, Batch> plan(NoShape /*state*/, BatchShape poses,
                                                           int survivors) {
    require_range(name, "the number of survivors", survivors - 1, poses.count, poses.count);
    require_range(name, "the degrees of freedom", poses.fields, root_dofs, pose_slots);
    return {value_slots, {{}, {1, poses.fields}}};
  }

  void on_host(HostContext& /*host*/, const BodyState& state, Batch::ConstView poses,
               Survivors::ConstView survivors, BodyState& next, Batch::View estimate) const {
    ON_BEST_ISA(host::estimate_pose, state, poses.data, survivors.data(), poses.count, poses.fields, averages,
                next, estimate.data);
  }

  void on_device(DeviceContext& device, OnDevice<Record<BodyState>> state, OnDevice<Batch> poses,
                 OnDevice<Survivors> survivors, OnDevice<Record<BodyState>> next,
                 OnDevice<Batch> estimate) const {
    device.launch(kernel_file("estimate_pose.cl"), "estimate_pose", Grid::of_groups(1, 128), state, poses,
                  survivors, poses.shape.count, poses.shape.fields, averages ? 1 : 0, next, estimate);
  }
};

}  // namespace marey::ops
