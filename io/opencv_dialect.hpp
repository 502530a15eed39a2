// What cv::FileStorage writes or reads, and YAML does not allow.
#pragma once

#include "io/files.hpp"

namespace marey::io {

inline constexpr std::size_t max_yaml_depth = 500;

/// Keeps the line numbers, and the meaning of a calibration that is standard already. Throws if brackets
/// nest too deeply, since the parser would read to the last of them before it said so.
std::string as_standard_yaml(const Path& path, std::string_view text);

}  // namespace marey::io
