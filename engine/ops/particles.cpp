#include "engine/ops/particles.hpp"

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey {

Plan<Batch> ProposePoses::plan(NoShape /*model*/, NoShape /*state*/, BatchShape old_poses,
                               BatchShape old_costs, int survivors) const {
  require_range(name, "the number of particles", how.count, 1, max_particles);
  require_range(name, "the number of survivors", survivors - 1, old_poses.count, old_poses.count);
  if (how.kind == newton_steps)
    require_range(name, "the number of probes", old_costs.count, 2 * old_poses.fields + 1, max_particles);
  return {std::int64_t{how.count} * old_poses.fields, {{how.count, old_poses.fields}}};
}

void ProposePoses::on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state,
                           Batch::ConstView old_poses, Batch::ConstView old_costs,
                           Survivors::ConstView survivors, Batch::View poses) const {
  ON_BEST_ISA(host::propose, model, state, how, old_poses.data, old_costs.data, survivors.data(),
              old_poses.count, poses.data);
}

void ProposePoses::on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model,
                             OnDevice<Record<BodyState>> state, OnDevice<Batch> old_poses,
                             OnDevice<Batch> old_costs, OnDevice<Survivors> survivors,
                             OnDevice<Batch> poses) const {
  device.launch(kernel_file("propose.cl"), "propose",
                Grid::in_any_groups({how.count, poses.shape.fields}, {64, 1}), model, state, how, old_poses,
                old_costs, survivors, old_poses.shape.count, poses);
}

Plan<Survivors> Resample::plan(BatchShape costs) const {
  require_range(name, "the number of particles", costs.count, 1, max_particles);
  require_range(name, "the survival rate", survival, 0, 1);
  return {costs.count, {costs.count + 1}};
}

void Resample::on_host(HostContext& host, Batch::ConstView costs, Survivors::View survivors) const {
  ON_BEST_ISA(host::resample, host, costs.data, costs.count, survival, survivors.data());
}

void Resample::on_device(DeviceContext& device, OnDevice<Batch> costs, OnDevice<Survivors> survivors) const {
  device.launch(kernel_file("resample.cl", {{"EACH", pieces(costs.shape.count, 256)}}), "resample",
                Grid::of_groups(1, 256), costs, costs.shape.count, survival, survivors);
}

Plan<Record<BodyState>, Batch> EstimatePose::plan(NoShape /*state*/, BatchShape poses, int survivors) {
  require_range(name, "the number of survivors", survivors - 1, poses.count, poses.count);
  require_range(name, "the degrees of freedom", poses.fields, root_dofs, pose_slots);
  return {value_slots, {{}, {1, poses.fields}}};
}

void EstimatePose::on_host(HostContext& /*host*/, const BodyState& state, Batch::ConstView poses,
                           Survivors::ConstView survivors, BodyState& next, Batch::View estimate) const {
  ON_BEST_ISA(host::estimate_pose, state, poses.data, survivors.data(), poses.count, poses.fields, averages,
              next, estimate.data);
}

void EstimatePose::on_device(DeviceContext& device, OnDevice<Record<BodyState>> state, OnDevice<Batch> poses,
                             OnDevice<Survivors> survivors, OnDevice<Record<BodyState>> next,
                             OnDevice<Batch> estimate) const {
  device.launch(kernel_file("estimate_pose.cl"), "estimate_pose", Grid::of_groups(1, 128), state, poses,
                survivors, poses.shape.count, poses.shape.fields, averages ? 1 : 0, next, estimate);
}

}  // namespace marey
