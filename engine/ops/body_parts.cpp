#include "engine/ops/body_parts.hpp"

#include "engine/ops/binding.hpp"
#include "host_tasks/body.hpp"

namespace marey {

Plan<Batch> PlaceParts::plan(NoShape /*model*/, NoShape /*state*/, BatchShape poses) const {
  const int pairs = cuboids ? 2 * parts : parts;
  require_range(name, "the number of parts", pairs, 1, max_parts);
  return {std::int64_t{poses.count} * 2 * pairs, {{poses.count, floats_per_part * pairs}}};
}

void PlaceParts::on_host(HostContext& /*host*/, const BodyModel& model, const BodyState& state,
                         Batch::ConstView poses, Batch::View spheres) {
  ON_BEST_ISA(host::place_parts, model, state, poses.data, poses.count, spheres.data);
}

void PlaceParts::on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model,
                           OnDevice<Record<BodyState>> state, OnDevice<Batch> poses,
                           OnDevice<Batch> spheres) const {
  device.launch(kernel_file("place_parts.cl"), "place_parts",
                Grid::in_any_groups({poses.shape.count, 2 * parts_in(spheres.shape, false)}, {64, 1}), model,
                state, poses, poses.shape.stride(), spheres);
}

Plan<Batch> ProjectCones::plan(BatchShape spheres, int aims) const {
  const int cones = parts_in(spheres, cuboids) * aims;
  return {std::int64_t{spheres.count} * cones, {{spheres.count, floats_per_part * cones}}};
}

void ProjectCones::on_host(HostContext& /*host*/, Batch::ConstView spheres, std::span<const Aim> aims,
                           Batch::View cones) const {
  ON_BEST_ISA(host::project_cones, spheres.data, spheres.count, parts_in(spheres, cuboids), aims, cones.data);
}

void ProjectCones::on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                             OnDevice<Batch> cones) const {
  device.launch(kernel_file("score_cones.cl", {{"SIDES", 1}, {"GROUP", 128}}), "project_cones",
                Grid::in_any_groups({cones.shape.count, cones.shape.fields / floats_per_part}, {64, 1}),
                spheres, spheres.shape.stride(), parts_in(spheres.shape, cuboids), aims, cones);
}

Plan<Array<DrawnPart>> ProjectSkeleton::plan(BatchShape spheres, int cameras) const {
  require_range(name, "the number of particles", spheres.count, 1, 1);
  const int count = parts_in(spheres, cuboids) * cameras;
  return {count, {count}};
}

void ProjectSkeleton::on_host(HostContext& /*host*/, Batch::ConstView spheres,
                              std::span<const Camera> cameras, std::span<DrawnPart> drawn) const {
  ON_BEST_ISA(host::project_skeleton, spheres.data, parts_in(spheres, cuboids), cuboids, cameras,
              drawn.data());
}

void ProjectSkeleton::on_device(DeviceContext& device, OnDevice<Batch> spheres,
                                OnDevice<Array<Camera>> cameras, OnDevice<Array<DrawnPart>> drawn) const {
  device.launch(kernel_file("project_skeleton.cl"), "project_skeleton", Grid::covering(drawn.shape, 64),
                spheres, parts_in(spheres.shape, cuboids), cuboids ? 1 : 0, cameras, cameras.shape, drawn);
}

}  // namespace marey
