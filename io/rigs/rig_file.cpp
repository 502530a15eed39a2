#include "io/rigs/rig_file.hpp"

#include <set>

#include "io/rigs/formats.hpp"
#include "io/rigs/rig_source.hpp"

namespace marey::io {
namespace {

std::vector<std::string> camera_names(const std::vector<Path>& files) {
  std::set<Path> stems;
  for (const Path& file : files) stems.insert(file.stem());
  std::vector<std::string> names;
  for (const Path& file : files) {
    const Path folder = std::filesystem::absolute(file).lexically_normal().parent_path();
    names.push_back(stems.size() == files.size() ? file.stem() : folder.filename());
  }
  return names;
}

RigEntries read_entries(const RigSource& source) {
  const std::vector<Path>& files = source.files;
  switch (source.format) {
    case RigFormat::toml:
      return read_toml_rig(files[0]);
    case RigFormat::qualisys:
      return read_qualisys(files[0]);
    case RigFormat::middlebury:
      return read_middlebury(files[0]);
    case RigFormat::colmap:
      return read_colmap(files[0], files[1]);
    case RigFormat::colmap_binary:
      return read_colmap_binary(files[0], files[1]);
    case RigFormat::easymocap:
      return read_easymocap(files[0], files[1]);
    case RigFormat::opencv:
      return read_opencv(files, camera_names(files));
    case RigFormat::brown:
      break;
  }
  return read_brown(files, camera_names(files));
}

}  // namespace

std::vector<Path> rig_files(const std::vector<Path>& paths) { return find_rig(paths).files; }

}  // namespace marey::io

namespace marey {

Rig read_rig(const std::vector<Path>& paths) {
  if (paths.empty()) throw UsageError("read_rig needs at least one path");
  const io::RigSource source = io::find_rig(paths);
  return io::checked_rig(source.files.back(), io::read_entries(source));
}

Rig read_rig(const Path& path) { return read_rig(std::vector{path}); }

}  // namespace marey
