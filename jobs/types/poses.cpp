#include "jobs/types/poses.hpp"

#include <fmt/format.h>

#include "engine/body/doubts.hpp"
#include "engine/body/drawing.hpp"
#include "engine/body/joint_angles.hpp"
#include "engine/body/thresholds.hpp"
#include "io/shape_file.hpp"
#include "jobs/types/solids.hpp"

namespace marey::jobs {
namespace {

/// One `--out`. Everyone's file covers the whole clip, so that they play together.
class MotionFiles {
 public:
  MotionFiles(Definition& job, Path path, std::shared_ptr<const body::Body> body, io::ExportOptions options,
              bool are_numbered)
      : job_(job),
        path_(std::move(path)),
        body_(std::move(body)),
        options_(options),
        are_numbered_(are_numbered) {
    if (are_numbered && std::filesystem::exists(path_) && !std::filesystem::is_regular_file(path_))
      throw UsageError(
          fmt::format("{}: --people writes a file for each person, so name a file", path_.string()));
    open_next();
  }

  void operator()(const Frame& frame) {
    const std::vector<body::PoseRow>& rows = frame.attached<PoseFrame>().smoothed;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i == files_.size()) open_next();
      if (i == begun_) {
        files_[begun_++]->begin(job_.room->ground);
        for (const auto& [earlier, time_s] : frames_) files_[i]->write({earlier, time_s});
      }
      files_[i]->write(rows[i]);
    }
    if (are_numbered_) frames_.emplace_back(rows.front().frame, rows.front().time_s);
  }

 private:
  void open_next() {
    const Path path = are_numbered_ ? numbered_path(path_, files_.size() + 1) : path_;
    files_.push_back(
        &job_.run.files.create_with(path, [&] { return io::open_motion_output(path, *body_, options_); }));
  }

  Definition& job_;
  Path path_;
  std::shared_ptr<const body::Body> body_;
  io::ExportOptions options_;
  bool are_numbered_;
  std::vector<io::MotionOutput*> files_;
  std::size_t begun_ = 0;
  std::vector<std::pair<std::int64_t, double>> frames_;  ///< So far, for people who have yet to appear.
};

NamedTensors pose_tensors(const body::Body& body, std::span<const body::PoseRow> rows, bool are_numbered) {
  std::vector<float> joints, feet, confidences;
  for (const body::PoseRow& row : rows) {
    body::ExportedPoints points;
    points.fill({NAN, NAN, NAN});
    if (row.state) points = body.exported_points(*row.state);
    for (std::size_t i = 0; i < points.size(); ++i) {
      std::vector<float>& numbers = i < joint_names.size() ? joints : feet;
      numbers.insert(numbers.end(), {points[i].x, points[i].y, points[i].z});
    }
    confidences.push_back(row.confidence);
  }
  constexpr std::int64_t joint_count = joint_names.size(), foot_count = body::foot_names.size();
  NamedTensors tensors{{"", shaped_tensor(joints, {joint_count, 3})},
                       {"confidence", number_tensor(confidences.front())},
                       {"feet", shaped_tensor(feet, {foot_count, 3})}};
  if (!are_numbered) return tensors;
  tensors.insert({{"people_joints", shaped_tensor(joints, {std::ssize(rows), joint_count, 3})},
                  {"people_feet", shaped_tensor(feet, {std::ssize(rows), foot_count, 3})},
                  {"people_confidence", rows_tensor(confidences)}});
  return tensors;
}

FactTable table_of(const std::vector<capture::PersonPose>& people) {
  FactTable table{"People", {"person", "confidence", "views"}};
  for (int number = 0; const capture::PersonPose& pose : people) {
    ++number;
    table.rows.push_back(
        {{std::to_string(number), pose.row.state ? fmt::format("{:.2f}", pose.row.confidence) : "",
          std::to_string(pose.keypoints.size())},
         body::describe_doubt(pose.row),
         number});
  }
  // Without keypoints, nothing tells in which views somebody is seen.
  if (std::ranges::all_of(people, [](const capture::PersonPose& pose) { return pose.keypoints.empty(); }))
    table.headings.pop_back();
  if (people.size() > 1) table.note = "Click a person for their plots.";
  return table;
}

}  // namespace

Path numbered_path(const Path& path, std::size_t number) {
  return path.parent_path() /
         fmt::format("{}_p{}{}", path.stem().string(), number, path.extension().string());
}

OutputType pose_type(const std::shared_ptr<const body::Body>& body, const io::ExportOptions& options,
                     bool are_numbered) {
  OutputType type{.curves = {{"confidence", "", true, true, body::thresholds.poor_overlap}}};
  for (const char* limb : {"left_arm", "right_arm", "left_leg", "right_leg"})
    type.curves.push_back(
        {std::string(limb) + "_confidence", "", false, false, body::thresholds.poor_limb_confidence});
  for (const std::string& angle : body::joint_angle_names())
    type.curves.push_back({angle, "°", false, angle.ends_with("knee_flexion")});
  type.readings = [body, count = type.curves.size()](const Frame& frame) {
    std::vector<float> readings;
    for (const capture::PersonPose& pose : frame.attached<PoseFrame>().people) {
      const std::size_t end = readings.size() + count;
      readings.push_back(pose.row.confidence);
      std::ranges::copy(pose.row.limb_confidence, std::back_inserter(readings));
      if (pose.row.state)
        std::ranges::copy(body::joint_angles(*body, *pose.row.state), std::back_inserter(readings));
      readings.resize(end, NAN);
    }
    return readings;
  };
  type.table = [](const Frame& frame) { return table_of(frame.attached<PoseFrame>().people); };

  type.open_file = [=](Definition& job, const std::string& name, const std::string& out) {
    return MotionFiles(job, names_folder(out) ? Path(out) / (name + ".csv") : Path(out), body, options,
                       are_numbered);
  };
  type.tensors = [=](const Frame& frame) {
    return pose_tensors(*body, frame.attached<PoseFrame>().smoothed, are_numbered);
  };
  type.draw = [=](const Frame& frame, Canvas& canvas) {
    const std::size_t count = body->model.part_count;
    canvas.caption += "  confidence";
    for (int number = 0; const capture::PersonPose& pose : frame.attached<PoseFrame>().people) {
      const std::string label = are_numbered ? std::to_string(++number) : "";
      for (std::size_t view = 0; pose.row.state && view < canvas.views.size(); ++view) {
        body::draw_body(canvas.views[view].image, canvas.views[view].scale, body->kind,
                        std::span(pose.parts).subspan(view * count, count), canvas.room->cameras[view],
                        body->exported_points(*pose.row.state), label);
      }
      canvas.caption += fmt::format(" {:.2f}", pose.row.confidence);
    }
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) -> std::optional<Content> {
    Skeletons all{.are_numbered = are_numbered};
    for (int number = 0; const capture::PersonPose& pose : frame.attached<PoseFrame>().people) {
      // The first person is shown even where they are lost, so that they can be corrected.
      if (++number == 1 ? !pose.last_tried : !pose.row.state) continue;
      all.items.push_back({body, pose.row.state ? *pose.row.state : *pose.last_tried, !pose.row.state, number,
                           body::doubtful_limbs(pose.row), body::fits_poorly(pose.row)});
    }
    return all.items.empty() ? std::nullopt : std::optional<Content>(all);
  };
  return type;
}

OutputType shape_type(const std::shared_ptr<const body::Body>& body, bool are_numbered) {
  return {.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    auto* first = &job.run.files.create(are_numbered ? numbered_path(path, 1) : Path(path));
    return [=, &job, written = std::set<std::size_t>()](const Frame& frame) mutable {
      const std::vector<body::PoseRow>& rows = frame.attached<PoseFrame>().smoothed;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (!rows[i].state || !written.insert(i).second) continue;
        (i == 0 ? *first : job.run.files.create(numbered_path(path, i + 1)))
            .write(io::shape_as_toml(*body, *rows[i].state));
      }
    };
  }};
}

OutputType body_model_type(const std::shared_ptr<const body::Body>& body) {
  return {.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    std::optional<Surface> all;
    for (const capture::PersonPose& pose : frame.attached<PoseFrame>().people) {
      if (pose.row.state) add_surface(all ? *all : all.emplace(), *body, *pose.row.state, pose.parts);
    }
    return std::optional<Content>(all);
  }};
}

}  // namespace marey::jobs
