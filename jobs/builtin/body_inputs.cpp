#include "jobs/builtin/body_inputs.hpp"

#include <fmt/format.h>

#include "io/joints_reader.hpp"
#include "io/shape_file.hpp"

namespace marey::jobs {
namespace {

std::vector<body::JointsRow> read_first_poses(const Path& path) {
  auto rows = io::read_joints(path);
  std::erase_if(rows, [](const body::JointsRow& row) {
    return !row.joints ||
           !std::ranges::all_of(std::array{body::left_arm, body::right_arm, body::left_leg, body::right_leg},
                                [&](int joint) { return body::is_known(row.joints->at(joint)); });
  });
  if (rows.empty())
    throw io::file_error(path, "no row has both hips and both shoulders, which a first pose needs");
  return rows;
}

void require_enough_for_one_view(const Run& run, const BodyFiles& files, const BodySettings& settings) {
  if (files.first_pose.empty() && files.shape.empty() && settings.height_m == 0)
    throw UsageError("one camera cannot tell size from distance: give --height, --shape or --first-pose");
  run.listener.warn(
      "one camera is in use, so depth is weak: joints may be 100 mm and more off, and left and right may "
      "swap");
}

}  // namespace

Parameter corrections_parameter(std::string& path) {
  return option::file("corrections", path, Parameter::Role::optional_file, "F.csv",
                      "joints for some frames, to track on from; the viewer writes these")
      .with(Parameter::corrections);
}

BodyInputs open_body_inputs(Run& run, const BodyFiles& files, BodySettings& settings) {
  settings.resolve_method();
  const body::Body body = body::make_body(settings.body_kind());
  if (!files.shape.empty() && settings.height_m > 0)
    throw UsageError("give either --shape or --height, not both");
  for (const std::string& input : {files.shape, files.first_pose, files.corrections}) {
    if (!input.empty()) run.files.protect(input);
  }
  BodyInputs inputs{
      body, files.shape.empty() ? body::KnownMeasures() : io::read_shape(files.shape, body),
      files.first_pose.empty() ? std::vector<body::JointsRow>() : read_first_poses(files.first_pose),
      open_footage(run, files.footage, {.greys = settings.cost == BodySettings::Cost::paper})};
  if (inputs.footage.names().size() == 1) require_enough_for_one_view(run, files, settings);
  return inputs;
}

capture::CaptureOptions resolve_capture(Run& run, const BodyFiles& files, const BodyInputs& inputs,
                                        BodySettings& settings) {
  const auto corrections =
      files.corrections.empty() ? std::map<std::int64_t, Joints>() : io::read_corrections(files.corrections);
  settings.resolve_method();
  settings.resolve_search(body::suits_large_batches(run.engine()));
  capture::CaptureOptions options = settings.capture_options();
  options.start.known = inputs.known;
  options.start.first_poses = inputs.first_poses;
  options.start.are_first_poses_from_trc = io::ending_of(files.first_pose) == ".trc";
  options.start.seed = run.options.seed;
  options.finds_lags = files.footage.lags.empty();
  options.corrections = corrections;
  return options;
}

void announce_subject(Run& run, const BodyFiles& files, const BodyInputs& inputs, BodySettings& settings,
                      const body::Subject& subject, std::int64_t frame) {
  if (const std::string lags = capture::describe_lags(inputs.footage);
      !lags.empty() && files.footage.lags.empty())
    run.listener.warn(lags);
  const float height = inputs.body.height(subject.shape);
  run.listener.note(
      fmt::format("{}; a subject {:.2f} m tall appears in frame {}", settings.adopt(subject), height, frame));
  if (!subject.size_doubt.empty()) run.listener.warn(subject.size_doubt);
  run.add_figure("height_m", height);
}

void require_subject(const Run& run, const io::Footage& footage, const capture::Capture& capture) {
  if (capture.subject()) return;
  if (!capture.has_frames())
    throw ends_before(capture.ended_early() != nullptr ? *capture.ended_early() : footage.source(0),
                      run.options.range().begin);
  throw io::file_error(
      footage.source(0).name(),
      fmt::format("no frame from {} on shows a subject{}; {}", run.options.range().begin,
                  footage.names().size() > 1 ? " in two views" : "",
                  footage.extracts_silhouettes() ? "check that each background is its view's empty scene"
                                                 : "silhouettes must be white on black"));
}

}  // namespace marey::jobs
