#pragma once

#include "viewer/playback/job_types.hpp"

namespace marey::viewer {

/// What a user most likely wants done with some files.
struct Suggestion {
  JobRequest request;
  bool is_sure;  ///< Otherwise it is for them to check first.
};

/// Goes by the files' names alone, so that it takes no time. One input goes to the `present` job, if that
/// takes nothing else. There must be at least one file.
Suggestion suggest_job(std::vector<std::string> files, const std::optional<JobRequest>& present);

/// Tells a settings file from a rig, which has a table for each camera.
bool holds_settings(const Path& file);

}  // namespace marey::viewer
