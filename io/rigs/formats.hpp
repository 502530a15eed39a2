// A reader for each format. They only parse; `checked_rig` validates the numbers.
#pragma once

#include "io/rigs/fields.hpp"
#include "io/text.hpp"

namespace marey::io {

RigEntries read_toml_rig(const Path& path);
RigEntries read_qualisys(const Path& path);
RigEntries read_middlebury(const Path& path);
RigEntries read_colmap(const Path& cameras_path, const Path& images_path);
RigEntries read_colmap_binary(const Path& cameras_path, const Path& images_path);
RigEntries read_kalibr(const Path& path, const Fields& file);
RigEntries read_easymocap(const Path& intri_path, const Path& extri_path);
RigEntries read_opencv(const std::vector<Path>& paths, const std::vector<std::string>& names);
RigEntries read_brown(const std::vector<Path>& paths, const std::vector<std::string>& names);

/// The top-level values of YAML, or of XML that cv::FileStorage wrote. A matrix gives its data, and a map
/// in YAML is a group.
Fields read_opencv_storage(const Path& path);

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
