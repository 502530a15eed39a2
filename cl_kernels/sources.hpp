#pragma once

#include <map>
#include <string>
#include <string_view>

namespace marey {

/// The text of every kernel and of the headers that they include, by its path from the project's root.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;
const EmbeddedFiles& embedded_files();

/// A kernel file such as "corners.cl" with its includes resolved, and with #line marks so that a
/// driver's messages point into the real files.
const std::string& kernel_source(const std::string& name);

}  // namespace marey
