#pragma once

#include "engine/io/rigs/entries.hpp"
#include "engine/io/text.hpp"

namespace marey {

/// Calls `visit(place, line)` for each line that is neither blank nor a # comment.
template <typename Visit>
void for_each_data_line(const Path& path, const Visit& visit,
                        std::uintmax_t most_bytes = most_text_file_bytes) {
  const std::string text = read_text_file(path, most_bytes);
  Place place{path};
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trimmed(take_line(rest));
    ++place.line;
    if (!line.empty() && !line.starts_with('#')) visit(place, line);
  }
}

}  // namespace marey
