#include "jobs/types/keypoints.hpp"

#include "engine/keypoints/drawing.hpp"
#include "jobs/types/frame_files.hpp"

namespace marey::jobs {

OutputType keypoints_type(std::function<std::vector<ViewedPose>(const Frame&)> poses_of) {
  const auto people_of = [=](const Frame& frame) {
    std::vector<io::NumberedPose> people;
    std::ranges::transform(poses_of(frame), std::back_inserter(people), &ViewedPose::person);
    return people;
  };
  OutputType type;
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    return FrameFiles(job, path, ".json").writing([=](const Frame& frame) {
      return io::openpose_json(people_of(frame));
    });
  };
  type.tensors = [=](const Frame& frame) {
    const std::vector<io::NumberedPose> people = people_of(frame);
    std::vector<float> numbers;
    for (const io::NumberedPose& person : people) {
      for (const keypoints::ImagePoint& point : io::body_25_of(person.pose))
        numbers.insert(numbers.end(), {point.at.x, point.at.y, point.confidence});
    }
    return NamedTensors{{"", shaped_tensor(numbers, {std::ssize(people), io::body_25_points, 3})},
                        {"ids", rows_tensor(people, &io::NumberedPose::id)}};
  };
  type.draw = [=](const Frame& frame, Canvas& canvas) {
    for (const auto& [view, person] : poses_of(frame))
      keypoints::draw_pose(canvas.views[view].image, canvas.views[view].scale, person.pose, person.id);
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    StickFigures figures;
    for (const auto& [view, person] : poses_of(frame))
      figures.items.push_back({view, person.id, person.pose});
    return figures;
  };
  return type;
}

}  // namespace marey::jobs
