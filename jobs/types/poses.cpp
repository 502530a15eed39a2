#include "jobs/types/poses.hpp"

#include <fmt/format.h>

#include "engine/body/drawing.hpp"
#include "engine/body/joint_angles.hpp"
#include "jobs/types/solids.hpp"

namespace marey::jobs {

OutputType pose_type(const std::shared_ptr<const body::Body>& body, const io::ExportOptions& options) {
  OutputType type{.curves = {{"confidence", "", true}}};
  for (const char* limb : {"left_arm", "right_arm", "left_leg", "right_leg"})
    type.curves.push_back({std::string(limb) + "_confidence", "", false, false});
  for (const std::string& angle : body::joint_angle_names())
    type.curves.push_back({angle, "°", false, angle.ends_with("knee_flexion")});
  type.readings = [body, count = type.curves.size()](const Frame& frame) {
    const body::PoseRow& row = frame.attached<PoseFrame>().row;
    std::vector<float> readings{row.confidence};
    readings.insert(readings.end(), row.limb_confidence.begin(), row.limb_confidence.end());
    if (row.state) std::ranges::copy(body::joint_angles(*body, *row.state), std::back_inserter(readings));
    readings.resize(count, NAN);
    return readings;
  };

  type.open_file = [=](Definition& job, const std::string& name, const std::string& out) {
    const Path path = names_folder(out) ? Path(out) / (name + ".csv") : Path(out);
    auto& file =
        job.run.files.create_with(path, [&] { return io::open_motion_output(path, *body, options); });
    return [&job, &file, has_begun = false](const Frame& frame) mutable {
      if (!std::exchange(has_begun, true)) file.begin(job.room->ground);
      file.write(frame.attached<PoseFrame>().smoothed);
    };
  };
  type.tensors = [=](const Frame& frame) {
    const body::PoseRow& row = frame.attached<PoseFrame>().smoothed;
    Joints nobody;
    nobody.fill({NAN, NAN, NAN});
    const auto coordinates = [](const Vec3& joint) { return std::array{joint.x, joint.y, joint.z}; };
    return NamedTensors{{"", rows_tensor(row.state ? body->joints(*row.state) : nobody, coordinates)},
                        {"confidence", number_tensor(row.confidence)}};
  };
  type.draw = [=](const Frame& frame, Canvas& canvas) {
    const PoseFrame& pose = frame.attached<PoseFrame>();
    const std::size_t count = body->model.part_count;
    for (std::size_t view = 0; pose.row.state && view < canvas.views.size(); ++view) {
      body::draw_body(canvas.views[view].image, canvas.views[view].scale, body->kind,
                      std::span(pose.parts).subspan(view * count, count), canvas.room->cameras[view],
                      body->joints(*pose.row.state));
    }
    canvas.caption += fmt::format("  confidence {:.2f}", pose.row.confidence);
  };
  // A pose that is lost is shown too, so that it can be corrected.
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) -> std::optional<Content> {
    const PoseFrame& pose = frame.attached<PoseFrame>();
    if (!pose.last_tried) return std::nullopt;
    return Skeleton{body, pose.row.state.value_or(*pose.last_tried), !pose.row.state};
  };
  return type;
}

OutputType body_model_type(const std::shared_ptr<const body::Body>& body) {
  return {.layer = [=](const Frame& frame, const Content* /*earlier*/) -> std::optional<Content> {
    const PoseFrame& pose = frame.attached<PoseFrame>();
    if (!pose.last_tried || !pose.row.state) return std::nullopt;
    return surface_of(*body, *pose.row.state, pose.parts);
  }};
}

}  // namespace marey::jobs
