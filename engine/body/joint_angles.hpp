// Anatomical angles, as docs/exports.md defines them.
#pragma once

#include "engine/body/body.hpp"

namespace marey::body {

/// The trunk's, then the left side's, then the right side's.
std::vector<std::string> joint_angle_names();

/// In degrees, in the order of their names.
std::vector<float> joint_angles(const Body& body, const BodyState& state);

}  // namespace marey::body
