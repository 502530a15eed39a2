// A reader for each format. They only parse; `checked_rig` validates the numbers.
#pragma once

#include "io/rigs/fields.hpp"

namespace marey::io {

inline constexpr int toml_rig_version = 1;

RigEntries read_toml_rig(const Path& path);
RigEntries read_qualisys(const Path& path);
RigEntries read_middlebury(const Path& path);
RigEntries read_colmap(const Path& cameras_path, const Path& images_path);
RigEntries read_colmap_binary(const Path& cameras_path, const Path& images_path);
RigEntries read_kalibr(const Path& path, const Fields& file);
RigEntries read_easymocap(const Path& intri_path, const Path& extri_path);
RigEntries read_opencv(const std::vector<Path>& paths, const std::vector<std::string>& names);
RigEntries read_brown(const std::vector<Path>& paths, const std::vector<std::string>& names);

}  // namespace marey::io
