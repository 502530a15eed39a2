// Particle swarm optimisation's own steps. The leader is the best pose so far, as a batch of one.
#pragma once

#include "cl_kernels/records/body.h"
#include "engine/ops/batch.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey::ops {

inline void require_shape(const char* task, BatchShape given, BatchShape wanted) {
  require_same_size(task, {given.count, given.fields}, {wanted.count, wanted.fields});
}

/// Notes each scored particle's own best, and moves it towards that and the leader. Gives the new poses,
/// and the memory that the next move takes.
struct MoveSwarm {
  static constexpr auto name = "move_swarm";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  SwarmStep how;

  [[nodiscard]] Plan<Batch, Batch> plan(NoShape /*model*/, NoShape /*state*/, BatchShape poses,
                                        BatchShape costs, BatchShape memory, BatchShape leader) const {
    const BatchShape remembered{poses.count, 2 * poses.fields + 1};
    require_shape(name, costs, {poses.count, 1});
    require_shape(name, leader, {1, poses.fields});
    if (how.remembers != 0) require_shape(name, memory, remembered);
    return {std::int64_t{poses.count} * poses.fields, {poses, remembered}};
  }

  void on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state,
               Batch::ConstView old_poses, Batch::ConstView costs, Batch::ConstView old_memory,
               Batch::ConstView leader, Batch::View poses, Batch::View memory) const {
    ON_BEST_ISA(host::move_swarm, model, state, how, old_poses.data, costs.data, old_memory.data, leader.data,
                poses.count, poses.data, memory.data);
  }

  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> old_poses, OnDevice<Batch> costs, OnDevice<Batch> old_memory,
                 OnDevice<Batch> leader, OnDevice<Batch> poses, OnDevice<Batch> memory) const {
    device.launch(kernel_file("swarm.cl"), "move_swarm",
                  Grid::in_any_groups({poses.shape.count, poses.shape.fields}, {64, 1}), model, state, how,
                  old_poses, costs, old_memory, leader, poses.shape.stride(), poses, memory);
  }
};

/// The leader and its cost once these particles have had their turn.
struct ChooseLeader {
  static constexpr auto name = "choose_leader";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<Batch, Batch> plan(BatchShape poses, BatchShape costs, BatchShape leader,
                                               BatchShape cost) {
    require_shape(name, costs, {poses.count, 1});
    require_shape(name, leader, {1, poses.fields});
    require_shape(name, cost, {1, 1});
    return {poses.count, {leader, cost}};
  }

  static void on_host(HostContext& /*host*/, Batch::ConstView poses, Batch::ConstView costs,
                      Batch::ConstView old_leader, Batch::ConstView old_cost, Batch::View leader,
                      Batch::View cost) {
    ON_BEST_ISA(host::choose_leader, poses.data, costs.data, poses.count, poses.fields, old_leader.data,
                old_cost(0), leader.data, cost.data);
  }

  static void on_device(DeviceContext& device, OnDevice<Batch> poses, OnDevice<Batch> costs,
                        OnDevice<Batch> old_leader, OnDevice<Batch> old_cost, OnDevice<Batch> leader,
                        OnDevice<Batch> cost) {
    device.launch(kernel_file("swarm.cl"), "choose_leader", Grid::of_groups(1, 256), poses, costs,
                  poses.shape.count, poses.shape.fields, old_leader, old_cost, leader, cost);
  }
};

}  // namespace marey::ops
