#pragma once

#include <map>

#include "engine/body/joints.hpp"
#include "io/files.hpp"

namespace marey::io {

/// From a .trc file, or else from CSV, in the file's own axes. A missing pelvis or neck is put midway
/// between the hips or the shoulders, and a missing time is NaN. Confidences are not read.
std::vector<body::JointsRow> read_joints(const Path& path);

/// The rows that have joints, by their frames.
std::map<std::int64_t, Joints> read_corrections(const Path& path);

}  // namespace marey::io
