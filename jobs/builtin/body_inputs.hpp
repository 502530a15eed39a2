// From the files and settings of `body` to a capture.
#pragma once

#include "jobs/builtin/body_settings.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/capture/keypoint_source.hpp"

namespace marey::jobs {

struct BodyFiles {
  FootageFiles footage;
  std::vector<std::string> outs;
  std::string corrections{};
  std::string first_pose{};
  std::string shape{};
  std::string save_shape{};
  std::vector<std::string> keypoints{};
  std::string networks{};
  std::vector<std::string> cues{};  ///< All that the inputs allow, if empty.
  std::string people{};  ///< "all" or a number; if empty, the main subject, whose files get no number.

  /// As `CaptureOptions::people`.
  [[nodiscard]] int people_wanted() const;
};

Parameter corrections_parameter(std::string& path);

struct BodyInputs {
  body::Body body;
  body::KnownMeasures known;
  std::vector<body::JointsRow> first_poses;
  body::CueChoice cues;
  std::optional<capture::KeypointSource> keypoints;  ///< If they are a cue, or are needed to find people.
  io::Footage footage;
};

BodyInputs open_body_inputs(Run& run, const BodyFiles& files, BodySettings& settings);

/// Settles what is automatic in `settings`, which starts the engine.
capture::CaptureOptions resolve_capture(Run& run, const BodyFiles& files, const BodyInputs& inputs,
                                        BodySettings& settings);

/// Surveys the footage if it has keypoints. Where those show nobody, silhouettes alone may still do.
std::unique_ptr<capture::Capture> open_capture(Run& run, const BodyFiles& files, BodyInputs& inputs,
                                               io::FrameRange range, capture::CaptureOptions options,
                                               capture::CaptureListener& listener);

/// Tells the user what the first start found out.
void announce_subject(Run& run, const BodyFiles& files, const BodyInputs& inputs, BodySettings& settings,
                      const body::Subject& subject, std::int64_t frame);

/// Throws unless the capture has found one.
void require_subject(const Run& run, const BodyInputs& inputs, const capture::Capture& capture);

}  // namespace marey::jobs
