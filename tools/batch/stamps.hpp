// How a batch tells that an input has changed, without reading it.
#pragma once

#include "io/files.hpp"

namespace marey::tools {

/// The size and the newest time of a file, a pattern's matches or what lies in a folder.
std::string stamp_of(const Path& path);

/// Changes when any of a pattern's matches or a folder's files is renamed. Empty for one file.
std::string digest_of_names(const Path& path);

}  // namespace marey::tools
