// Particle swarm optimisation's own steps. The leader is the best pose so far, as a batch of one.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/ops/batch.hpp"
#include "marey/operation.hpp"

namespace marey {

/// Notes each scored particle's own best, and moves it towards that and the leader. Gives the new poses,
/// and the memory that the next move takes.
struct MoveSwarm {
  static constexpr auto name = "move_swarm";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  SwarmStep how;

  [[nodiscard]] Plan<Batch, Batch> plan(NoShape model, NoShape state, BatchShape poses, BatchShape costs,
                                        BatchShape memory, BatchShape leader) const;
  void on_host(HostContext& host, const BodyModel& model, const BodyState& state, Batch::ConstView old_poses,
               Batch::ConstView costs, Batch::ConstView old_memory, Batch::ConstView leader,
               Batch::View poses, Batch::View memory) const;
  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> old_poses, OnDevice<Batch> costs, OnDevice<Batch> old_memory,
                 OnDevice<Batch> leader, OnDevice<Batch> poses, OnDevice<Batch> memory) const;
};

/// The leader and its cost once these particles have had their turn.
struct ChooseLeader {
  static constexpr auto name = "choose_leader";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<Batch, Batch> plan(BatchShape poses, BatchShape costs, BatchShape leader,
                                               BatchShape cost);
  static void on_host(HostContext& host, Batch::ConstView poses, Batch::ConstView costs,
                      Batch::ConstView old_leader, Batch::ConstView old_cost, Batch::View leader,
                      Batch::View cost);
  static void on_device(DeviceContext& device, OnDevice<Batch> poses, OnDevice<Batch> costs,
                        OnDevice<Batch> old_leader, OnDevice<Batch> old_cost, OnDevice<Batch> leader,
                        OnDevice<Batch> cost);
};

}  // namespace marey
