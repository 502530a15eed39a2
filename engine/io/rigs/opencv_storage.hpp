#pragma once

#include "engine/io/rigs/fields.hpp"

namespace marey {

/// The top-level values of YAML or XML that cv::FileStorage wrote. A matrix gives its data.
Fields read_opencv_storage(const Path& path);

}  // namespace marey
