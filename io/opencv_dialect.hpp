// Converts the YAML dialect of cv::FileStorage to standard YAML.
#pragma once

#include "io/files.hpp"

namespace marey::io {

inline constexpr std::size_t max_yaml_depth = 500;

/// Keeps the line numbers, and the meaning of a calibration that is already standard. Throws if brackets nest
/// too deeply, since the parser would read all of them before it reported that.
std::string as_standard_yaml(const Path& path, std::string_view text);

}  // namespace marey::io
