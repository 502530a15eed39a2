// A tracked body. The job's frames each have a `PoseFrame` attached.
#pragma once

#include "io/export/motion_output.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

struct PoseFrame {
  body::PoseRow row;
  std::vector<DrawnPart> parts;           ///< Of all views; none without a pose.
  std::optional<BodyState> last_tried{};  ///< Where the tracker looked, also if it lost the subject there.
  body::PoseRow smoothed = row;           ///< For files and memory.
};

/// The skeleton. Files are CSV, TRC, BVH or C3D, by their ending.
OutputType pose_type(const std::shared_ptr<const body::Body>& body, const io::ExportOptions& options);

/// The body's surface, for the viewer.
OutputType body_model_type(const std::shared_ptr<const body::Body>& body);

}  // namespace marey::jobs
