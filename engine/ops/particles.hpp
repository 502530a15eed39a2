// The annealed particle filter's own steps: drawing, resampling, and the estimate that a frame ends on.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/ops/batch.hpp"
#include "marey/operation.hpp"

namespace marey {

/// The best particle's index, then as many indices as there are particles, each in proportion to its weight.
using Survivors = Array<int>;

/// Draws a batch of poses from a scored one. Particle 0 is the best so far, unchanged.
struct ProposePoses {
  static constexpr auto name = "propose";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  Proposal how;

  [[nodiscard]] Plan<Batch> plan(NoShape model, NoShape state, BatchShape old_poses, BatchShape old_costs,
                                 int survivors) const;
  void on_host(HostContext& host, const BodyModel& model, const BodyState& state, Batch::ConstView old_poses,
               Batch::ConstView old_costs, Survivors::ConstView survivors, Batch::View poses) const;
  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> old_poses, OnDevice<Batch> old_costs, OnDevice<Survivors> survivors,
                 OnDevice<Batch> poses) const;
};

/// Weighs particles at the temperature where the share `survival` of them lives on, and resamples them.
struct Resample {
  static constexpr auto name = "resample";
  static constexpr auto agreement = Agreement::statistical(0, 0.9);

  float survival = 0.15F;

  [[nodiscard]] Plan<Survivors> plan(BatchShape costs) const;
  void on_host(HostContext& host, Batch::ConstView costs, Survivors::View survivors) const;
  void on_device(DeviceContext& device, OnDevice<Batch> costs, OnDevice<Survivors> survivors) const;
};

/// The frame's pose, as the next frame's state and as a batch of one.
struct EstimatePose {
  static constexpr auto name = "estimate";
  static constexpr auto agreement = Agreement::bounded(1e-4);

  bool averages = true;  ///< The weighted mean; otherwise the best particle.

  [[nodiscard]] static Plan<Record<BodyState>, Batch> plan(NoShape state, BatchShape poses, int survivors);
  void on_host(HostContext& host, const BodyState& state, Batch::ConstView poses,
               Survivors::ConstView survivors, BodyState& next, Batch::View estimate) const;
  void on_device(DeviceContext& device, OnDevice<Record<BodyState>> state, OnDevice<Batch> poses,
                 OnDevice<Survivors> survivors, OnDevice<Record<BodyState>> next,
                 OnDevice<Batch> estimate) const;
};

}  // namespace marey
