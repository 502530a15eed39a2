#pragma once

#include "engine/body/joints.hpp"

namespace marey {

/// From a .trc file, or else from CSV, in the file's own axes. A missing pelvis or neck is put midway
/// between the hips or the shoulders, and a missing time is NaN. Confidences are not read.
std::vector<JointsRow> read_joints(const Path& path);

}  // namespace marey
