#pragma once

#include <fmt/core.h>
#include <toml++/toml.h>

#include "engine/io/files.hpp"

namespace marey {

inline toml::table read_toml(const Path& path) {
  try {
    return toml::parse(read_text_file(path));
  } catch (const toml::parse_error& error) {
    throw file_error(
        path, fmt::format("line {} is not valid TOML: {}", error.source().begin.line, error.description()));
  }
}

/// A file without a version field is of the first version.
inline void require_version(const Path& path, const toml::table& file, int version) {
  if (file.contains("version") && file["version"].value<int>() != version) {
    throw file_error(path, fmt::format("its version is not {}, the one that this Marey reads", version));
  }
}

}  // namespace marey
