#pragma once

#include <filesystem>
#include <string>

#include "engine/limits.hpp"
#include "scheduler/error.hpp"

namespace marey {

using Path = std::filesystem::path;

/// "path: cause".
Error file_error(const Path& path, const std::string& cause);

/// Throws unless `path` is a file with something in it that this user may read.
void require_readable(const Path& path);

std::string read_file(const Path& path, std::uintmax_t most_bytes);

/// A text file without its byte-order mark.
std::string read_text_file(const Path& path, std::uintmax_t most_bytes = most_text_file_bytes);

/// With its dot, in lower case.
std::string ending_of(const Path& path);

std::string lower_case(std::string text);

}  // namespace marey
