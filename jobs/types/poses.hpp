// Tracked bodies. The job's frames each have a `PoseFrame` attached.
#pragma once

#include "io/export/motion_output.hpp"
#include "jobs/capture/capture.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

struct PoseFrame {
  std::vector<capture::PersonPose> people;  ///< By their numbers, for everyone who has appeared so far.
  std::vector<body::PoseRow> smoothed{};    ///< The same people's rows, for files and memory.
};

/// The skeletons. A file's ending picks its format. If people `are_numbered`, each has files
/// of their own.
OutputType pose_type(const std::shared_ptr<const body::Body>& body, const io::ExportOptions& options,
                     bool are_numbered);

/// A shape file, likewise.
OutputType shape_type(const std::shared_ptr<const body::Body>& body, bool are_numbered);

/// The bodies' surfaces, for the viewer.
OutputType body_model_type(const std::shared_ptr<const body::Body>& body);

/// walk.csv becomes walk_p2.csv.
Path numbered_path(const Path& path, std::size_t number);

}  // namespace marey::jobs
