// From the files and settings of `body` to a capture.
#pragma once

#include "jobs/builtin/body_settings.hpp"
#include "jobs/builtin/footage_files.hpp"

namespace marey::jobs {

struct BodyFiles {
  FootageFiles footage;
  std::vector<std::string> outs;
  std::string corrections{};
  std::string first_pose{};
  std::string shape{};
  std::string save_shape{};
};

Parameter corrections_parameter(std::string& path);

struct BodyInputs {
  body::Body body;
  body::KnownMeasures known;
  std::vector<body::JointsRow> first_poses;
  io::Footage footage;
};

BodyInputs open_body_inputs(Run& run, const BodyFiles& files, BodySettings& settings);

/// Settles what is automatic in `settings`, which starts the engine.
capture::CaptureOptions resolve_capture(Run& run, const BodyFiles& files, const BodyInputs& inputs,
                                        BodySettings& settings);

/// Tells the user what the first start found out.
void announce_subject(Run& run, const BodyFiles& files, const BodyInputs& inputs, BodySettings& settings,
                      const body::Subject& subject, std::int64_t frame);

/// Throws unless the capture has found one.
void require_subject(const Run& run, const io::Footage& footage, const capture::Capture& capture);

}  // namespace marey::jobs
