#pragma once

#include "io/rigs/fields.hpp"

namespace marey::io {

/// The top-level values of YAML, or of XML that cv::FileStorage wrote. A matrix gives its data, and a map
/// in YAML is a group.
Fields read_opencv_storage(const Path& path);

}  // namespace marey::io
