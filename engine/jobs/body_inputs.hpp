// A body job's files: the rig, and the footage that must fit it.
#pragma once

#include "engine/body/tracker.hpp"
#include "engine/jobs/job_run.hpp"

namespace marey {

struct BodyFiles {
  std::string rig;
  std::vector<std::string> silhouettes;
  std::vector<std::string> views;
  std::vector<std::string> cameras;  ///< Names; all of the rig's if empty.
};

struct BodyInputs {
  std::vector<std::string> names;  ///< Of the cameras in use.
  Sources sources;                 ///< The silhouettes, then any views.
  Studio studio;                   ///< In the rig's own unit.
};

/// Opens the footage, and checks its number and sizes against the rig. Without `needs_views` the views
/// are only checked.
BodyInputs open_body_inputs(JobRun& run, const BodyFiles& files, bool needs_views);

}  // namespace marey
