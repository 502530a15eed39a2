#pragma once

#include "io/rigs/entries.hpp"
#include "io/text.hpp"

namespace marey::io {

/// Calls `visit(place, line)` for each line that is neither blank nor a # comment.
template <typename Visit>
void for_each_data_line(const Path& path, const Visit& visit,
                        std::uintmax_t max_bytes = max_text_file_bytes) {
  const std::string text = read_text_file(path, max_bytes);
  FileLocation place{path};
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trimmed(take_line(rest));
    ++place.line;
    if (!line.empty() && !line.starts_with('#')) visit(place, line);
  }
}

}  // namespace marey::io
