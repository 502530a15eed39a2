#include "engine/ops/body_parts.hpp"

#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey {

Plan<Batch> PlaceParts::plan(NoShape /*model*/, NoShape /*state*/, BatchShape poses) const {
  require_range(name, "the number of parts", parts, 1, most_parts);
  return {std::int64_t{poses.count} * 2 * parts, {{poses.count, floats_per_part * parts}}};
}

void PlaceParts::on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state,
                         Batch::ConstView poses, Batch::View spheres) {
  ON_BEST_ISA(host::place_parts, model, state, poses.data, poses.count, spheres.data);
}

void PlaceParts::on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model,
                           OnDevice<Record<BodyState>> state, OnDevice<Batch> poses,
                           OnDevice<Batch> spheres) const {
  device.launch(kernel_file("place_parts.cl"), "place_parts",
                Grid::covering({poses.shape.count, 2 * parts}, {64, 1}), model, state, poses,
                poses.shape.stride(), spheres);
}

Plan<Batch> ProjectCones::plan(BatchShape spheres, int aims) {
  return {std::int64_t{spheres.count} * (spheres.fields / floats_per_part) * aims,
          {{spheres.count, spheres.fields * aims}}};
}

void ProjectCones::on_host(HostContext& /*host*/, Batch::ConstView spheres, std::span<const Aim> aims,
                           Batch::View cones) {
  ON_BEST_ISA(host::project_cones, spheres.data, spheres.count, spheres.fields / floats_per_part, aims,
              cones.data);
}

void ProjectCones::on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                             OnDevice<Batch> cones) {
  device.launch(kernel_file("score_cones.cl", {{"SIDES", 1}}), "project_cones",
                Grid::covering({cones.shape.count, cones.shape.fields / floats_per_part}, {64, 1}), spheres,
                spheres.shape.stride(), spheres.shape.fields / floats_per_part, aims, cones);
}

Plan<Array<DrawnPart>> ProjectSkeleton::plan(BatchShape spheres, int cameras) {
  require_range(name, "the number of particles", spheres.count, 1, 1);
  const int count = spheres.fields / floats_per_part * cameras;
  return {count, {count}};
}

void ProjectSkeleton::on_host(HostContext& /*host*/, Batch::ConstView spheres,
                              std::span<const Camera> cameras, std::span<DrawnPart> drawn) {
  ON_BEST_ISA(host::project_skeleton, spheres.data, spheres.fields / floats_per_part, cameras, drawn.data());
}

void ProjectSkeleton::on_device(DeviceContext& device, OnDevice<Batch> spheres,
                                OnDevice<Array<Camera>> cameras, OnDevice<Array<DrawnPart>> drawn) {
  device.launch(kernel_file("project_skeleton.cl"), "project_skeleton", Grid::covering(drawn.shape, 64),
                spheres, spheres.shape.fields / floats_per_part, cameras, cameras.shape, drawn);
}

}  // namespace marey
