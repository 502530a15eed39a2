#pragma once

#include <fmt/core.h>
#include <toml++/toml.h>

#include "engine/io/files.hpp"

namespace marey {

inline toml::table read_toml(const Path& path) {
  try {
    return toml::parse(read_text_file(path));
  } catch (const toml::parse_error& error) {
    throw file_error(path, fmt::format("line {} is not valid TOML: {}", error.source().begin.line, error.description()));
  }
}

}  // namespace marey
