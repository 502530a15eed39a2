#include "jobs/builtin/body_inputs.hpp"

#include <fmt/format.h>

#include "io/joints_reader.hpp"
#include "io/networks/pose_networks.hpp"
#include "io/shape_file.hpp"
#include "jobs/capture/footage_survey.hpp"
#include "jobs/capture/keypoint_capture.hpp"
#include "jobs/capture/silhouette_capture.hpp"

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

/// The papers' trackers have no keypoints, unless the user asks for them.
body::CueChoice choose_cues(const BodyFiles& files, const BodySettings& settings) {
  const FootageFiles& footage = files.footage;
  const bool has_views = !footage.views.empty(), has_files = !files.keypoints.empty();
  const bool has_silhouettes = has_views || !footage.silhouettes.empty();
  if (!has_silhouettes && !has_files)
    throw UsageError("give each camera's --views, --keypoints or --silhouettes");
  const bool as_paper =
      settings.preset == BodySettings::Preset::paper || settings.cost == BodySettings::Cost::paper;
  if (files.cues.empty()) return {has_files || (has_views && !as_paper), has_silhouettes, has_silhouettes};

  enum class Name { keypoints, silhouettes, edges };
  body::CueChoice cues{false, false, false};
  for (const std::string& word : files.cues) {
    Name name{};
    option::choice("cues", name, {"keypoints", "silhouettes", "edges"}, "").assign({word});
    (name == Name::keypoints     ? cues.keypoints
     : name == Name::silhouettes ? cues.silhouettes
                                 : cues.edges) = true;
  }
  if (cues.keypoints && !has_views && !has_files)
    throw UsageError("the cue keypoints needs --views or --keypoints");
  if (cues.silhouettes && !has_silhouettes)
    throw UsageError("the cue silhouettes needs --views or --silhouettes");
  if (cues.edges && !has_views && !as_paper) throw UsageError("the cue edges needs --views");
  if (!cues.keypoints && !cues.silhouettes)
    throw UsageError("edges alone cannot hold a body; add keypoints or silhouettes to --cues");
  return cues;
}

/// Keypoints also tell people apart, and the network's masks stand in for missing silhouettes.
std::optional<capture::KeypointSource> open_keypoint_source(Run& run, const BodyFiles& files,
                                                            body::CueChoice cues) {
  const FootageFiles& footage = files.footage;
  const bool has_own_silhouettes = !footage.backgrounds.empty() || !footage.silhouettes.empty();
  const bool needs_masks =
      cues.silhouettes && !has_own_silhouettes && (cues.keypoints || !files.cues.empty());
  if (!cues.keypoints && !needs_masks && files.people_wanted() == 1) return std::nullopt;
  if (footage.views.empty() && files.keypoints.empty())
    throw UsageError("silhouettes alone do not tell people apart, so --people needs --views or --keypoints");

  capture::KeypointSource source{.has_pictures = !footage.views.empty()};
  if (files.keypoints.empty() || needs_masks) source.networks = io::read_pose_networks(files.networks);
  source.files = open_keypoint_files(run, footage, files.keypoints);
  return source;
}

}  // namespace

int BodyFiles::people_wanted() const {
  if (people.empty()) return 1;
  if (io::lower_case(people) == "all") return 0;
  int count = 0;
  try {
    option::number("people", count, 1, max_people, "", "").assign({people});
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}, or all", error.what()));
  }
  return count;
}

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
  const body::CueChoice cues = choose_cues(files, settings);
  auto keypoints = open_keypoint_source(run, files, cues);
  FootageNeeds needs{.greys = settings.cost == BodySettings::Cost::paper,
                     .has_keypoints = keypoints.has_value()};
  if (keypoints) needs.blank_views = blank_views_for(files.keypoints, keypoints->files);
  BodyInputs inputs{
      body,
      files.shape.empty() ? body::KnownMeasures() : io::read_shape(files.shape, body),
      files.first_pose.empty() ? std::vector<body::JointsRow>() : read_first_poses(files.first_pose),
      cues,
      std::move(keypoints),
      open_footage(run, files.footage, needs)};
  if (files.footage.views.empty() && files.footage.silhouettes.empty() &&
      run.options.fps == io::SourceOptions{}.image_fps)
    run.listener.note(fmt::format(
        "keypoint files have no times, so {:g} frames a second are assumed; --fps gives another rate",
        run.options.fps));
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
  options.tracker.cues = inputs.cues;
  options.people = files.people_wanted();
  options.is_rewound = run.options.destination == Destination::viewer;
  return options;
}

std::unique_ptr<capture::Capture> open_capture(Run& run, const BodyFiles& files, BodyInputs& inputs,
                                               io::FrameRange range, capture::CaptureOptions options,
                                               capture::CaptureListener& listener) {
  io::Footage& footage = inputs.footage;
  if (inputs.keypoints) {
    const auto survey = capture::survey_footage(run.engine(), footage, *inputs.keypoints, range, inputs.body,
                                                options, listener);
    const bool needs_keypoints =
        !footage.has_silhouettes() || !files.cues.empty() || !files.keypoints.empty() || options.people != 1;
    if (needs_keypoints || survey.has_steady_person() || survey.better_order) {
      capture::adopt_survey(survey, footage, listener);
      options.lag_error_s = static_cast<float>(survey.lag_error() / footage.source(0).frame_rate());
      return std::make_unique<capture::KeypointCapture>(
          run.engine(), footage, *inputs.keypoints, survey.options, range, inputs.body, options, listener);
    }
    run.listener.note(
        "the network follows nobody steadily in these views, so the silhouettes are tracked without "
        "keypoints");
    inputs.keypoints.reset();
  }
  return std::make_unique<capture::SilhouetteCapture>(run.engine(), footage, range, inputs.body, options,
                                                      listener);
}

void announce_subject(Run& run, const BodyFiles& files, const BodyInputs& inputs, BodySettings& settings,
                      const body::Subject& subject, std::int64_t frame) {
  if (const std::string lags = capture::describe_lags(inputs.footage);
      !lags.empty() && files.footage.lags.empty())
    run.listener.warn(lags);
  const float height = inputs.body.height(subject.shape);
  const std::string who = subject.number == 1
                              ? fmt::format("a subject {:.2f} m tall", height)
                              : fmt::format("person {}, {:.2f} m tall,", subject.number, height);
  run.listener.note(fmt::format("{}; {} appears in frame {}", settings.adopt(subject), who, frame));
  if (!subject.size_doubt.empty()) run.listener.warn(subject.size_doubt);
  if (subject.number == 1) run.add_figure("height_m", height);
}

void require_subject(const Run& run, const BodyInputs& inputs, const capture::Capture& capture) {
  if (capture.subject()) return;
  const io::Footage& footage = inputs.footage;
  if (const std::string lags = capture::describe_lags(footage); !capture.has_frames() && !lags.empty())
    throw Error("none of the frames that were asked for is in all views, since " + lags);
  if (!capture.has_frames())
    throw ends_before(capture.ended_early() != nullptr ? *capture.ended_early() : footage.source(0),
                      run.options.range().begin);
  throw io::file_error(
      footage.source(0).name(),
      fmt::format("no frame from {} on shows a subject{}; {}", run.options.range().begin,
                  footage.names().size() > 1 ? " in two views" : "",
                  inputs.keypoints ? "most of a person must be in view, and fill a fifth of the view's height"
                  : footage.extracts_silhouettes() ? "check that each background is its view's empty scene"
                                                   : "silhouettes must be white on black"));
}

}  // namespace marey::jobs
