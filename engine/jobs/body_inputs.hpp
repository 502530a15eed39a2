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

/// Frames are paired by their number. This throws once the silhouette videos' own times show that, since
/// the first frame, they have drifted apart by more than a frame and a half.
void require_in_step(const BodyInputs& inputs, const std::vector<double>& first_times_s,
                     const Frames& frames);

/// Opens the footage, and checks its number and sizes against the rig. Without `needs_views` the views
/// are only checked.
BodyInputs open_body_inputs(JobRun& run, const BodyFiles& files, bool needs_views);

}  // namespace marey
