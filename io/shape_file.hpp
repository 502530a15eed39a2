// A subject's shape as TOML: the body that it is of, and its measures by name, in metres.
#pragma once

#include "engine/body/body.hpp"
#include "io/files.hpp"

namespace marey::io {

inline constexpr std::array body_names{"capsules", "cones", "cuboids"};

std::string shape_as_toml(const body::Body& body, const BodyState& shape);

/// What the file leaves out is not known. Of another body's shape, only the skeleton carries over.
body::KnownMeasures read_shape(const Path& path, const body::Body& body);

}  // namespace marey::io
