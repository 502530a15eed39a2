#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>

#include "io/files.hpp"
#include "io/text.hpp"

namespace marey::io {

inline toml::table read_toml(const Path& path) {
  const std::string text = decode_text(read_text_file(path));
  // The parser limits how deeply brackets nest, but would overflow the stack on a key such as a.a.a.a...
  constexpr int max_key_parts = 200;
  for (int dots = 0; const char c : text) {
    dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
    if (dots > max_key_parts) throw file_error(path, "it is nested too deeply");
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw file_error(
        path, fmt::format("line {} is not valid TOML: {}", error.source().begin.line, error.description()));
  }
}

/// A file without a version field is of the first version.
inline void require_version(const Path& path, const toml::table& file, int version) {
  // Read as a double, since the library's cast of a huge number to an int is undefined.
  if (file.contains("version") && file["version"].value<double>() != version) {
    throw file_error(path, fmt::format("its version is not {}, the one that this Marey reads", version));
  }
}

}  // namespace marey::io
