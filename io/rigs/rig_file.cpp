#include "io/rigs/rig_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "io/rigs/formats.hpp"
#include "io/text.hpp"

namespace marey::io {
namespace {

namespace fs = std::filesystem;

enum class RigFormat { toml, qualisys, middlebury, colmap, colmap_binary, easymocap, opencv, brown };

struct RigSource {
  RigFormat format;
  std::vector<Path> files;  ///< In a pair of files, the one with the intrinsics comes first.
};

struct Pair {
  RigFormat format;
  std::array<std::string_view, 2> names;
};

constexpr Pair colmap_binary_pair{RigFormat::colmap_binary, {"cameras.bin", "images.bin"}};

constexpr std::array<Pair, 3> pairs{{{RigFormat::colmap, {"cameras.txt", "images.txt"}},
                                     {RigFormat::easymocap, {"intri.yml", "extri.yml"}},
                                     colmap_binary_pair}};

constexpr std::array<std::pair<std::string_view, RigFormat>, 7> endings{{{".toml", RigFormat::toml},
                                                                         {".qca.txt", RigFormat::qualisys},
                                                                         {"_par.txt", RigFormat::middlebury},
                                                                         {".yml", RigFormat::opencv},
                                                                         {".yaml", RigFormat::opencv},
                                                                         {".xml", RigFormat::opencv},
                                                                         {".cal", RigFormat::brown}}};

constexpr std::string_view known_names =
    "*.toml, *.yml, *.yaml, *.xml, *.cal, *.qca.txt, *_par.txt, or COLMAP's cameras and images as .txt or "
    ".bin";

std::string name_of(const Path& path) { return lower_case(path.filename().string()); }

bool is_folder(const Path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_per_camera(RigFormat format) { return format == RigFormat::opencv || format == RigFormat::brown; }

const Pair* pair_of(const Path& file) {
  for (const Pair& pair : pairs) {
    if (std::ranges::count(pair.names, name_of(file)) > 0) return &pair;
  }
  return nullptr;
}

std::optional<RigFormat> format_of(const Path& file) {
  if (const Pair* pair = pair_of(file)) return pair->format;
  for (const auto& [ending, format] : endings) {
    if (name_of(file).ends_with(ending)) return format;
  }
  return std::nullopt;
}

/// A folder's entries in natural order, without hidden ones.
std::vector<Path> contents_of(const Path& folder) {
  std::error_code error;
  std::vector<Path> paths;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder,
                                                  fs::directory_options::skip_permission_denied, error)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.')) paths.push_back(folder / name);
  }
  if (error) throw file_error(folder, error.message());
  return in_natural_order(std::move(paths));
}

/// Picks the pair's two files out of `files`. The result has fewer if some are missing.
RigSource pair_among(const Pair& pair, const std::vector<Path>& files) {
  RigSource source{pair.format, {}};
  for (const std::string_view name : pair.names) {
    const auto found = std::ranges::find(files, name, name_of);
    if (found != files.end()) source.files.push_back(*found);
  }
  return source;
}

RigSource with_partner(const Pair& pair, const Path& file) {
  std::vector<Path> files = contents_of(file.parent_path());
  files.insert(files.begin(), file);
  RigSource source = pair_among(pair, files);
  if (source.files.size() == 2) return source;
  throw file_error(file, fmt::format("it is half of a rig, and there is no {} beside it",
                                     pair.names[name_of(file) == pair.names[0] ? 1 : 0]));
}

/// Adds a file as a source. Files of a format with one camera per file are gathered into one source.
void add_file(std::vector<RigSource>& sources, RigFormat format, const Path& file) {
  const auto same = std::ranges::find(sources, format, &RigSource::format);
  if (is_per_camera(format) && same != sources.end()) {
    same->files.push_back(file);
  } else {
    sources.push_back({format, {file}});
  }
}

/// Kalibr's camchains, or OpenCV's two stereo files. Both programs keep other YAML and XML beside them.
std::vector<RigSource> sources_by_stem(const std::vector<Path>& files) {
  std::vector<RigSource> sources;
  RigSource stereo{RigFormat::opencv, {}};
  for (const Path& file : files) {
    if (format_of(file) != RigFormat::opencv) continue;
    const std::string stem = lower_case(file.stem());
    if (stem.find("camchain") != std::string::npos) sources.push_back({RigFormat::opencv, {file}});
    if (stem == "intrinsics") stereo.files.insert(stereo.files.begin(), file);
    if (stem == "extrinsics") stereo.files.push_back(file);
  }
  if (stereo.files.size() == 2) sources.push_back(stereo);
  return sources;
}

/// Binary models are left to `binary_models_in`.
std::vector<RigSource> sources_among(const std::vector<Path>& files) {
  std::vector<RigSource> sources;
  for (const Pair& pair : pairs) {
    const RigSource source = pair_among(pair, files);
    if (source.files.size() == 2 && pair.format != RigFormat::colmap_binary) sources.push_back(source);
  }
  if (!sources.empty()) return sources;
  sources = sources_by_stem(files);
  const bool has_named_files = !sources.empty();
  for (const Path& file : files) {
    const auto format = format_of(file);
    if (!format || pair_of(file) != nullptr || is_folder(file)) continue;
    if (format != RigFormat::opencv || !has_named_files) add_file(sources, *format, file);
  }
  return sources;
}

/// The folder's own model, or else those below it, down to a project's sparse/0.
std::vector<RigSource> binary_models_in(const Path& folder, int levels = 2) {
  const std::vector<Path> files = contents_of(folder);
  if (const RigSource own = pair_among(colmap_binary_pair, files); own.files.size() == 2) return {own};
  std::vector<RigSource> found;
  for (const Path& inner : files) {
    if (levels == 0 || !is_folder(inner)) continue;
    std::ranges::move(binary_models_in(inner, name_of(inner) == "sparse" ? levels - 1 : 0),
                      std::back_inserter(found));
  }
  return found;
}

std::string listing(const std::vector<RigSource>& sources, const Path& folder) {
  std::vector<std::string> items;
  for (const RigSource& source : sources) {
    std::string& item = items.emplace_back(source.files.front().lexically_relative(folder));
    if (source.files.size() == 1) continue;
    item += source.files.size() == 2 ? " and " : " to ";
    item += source.files.back().lexically_relative(folder);
  }
  return fmt::to_string(fmt::join(items, "; "));
}

RigSource source_in(const Path& folder) {
  std::vector<Path> seen = contents_of(folder);
  std::vector<RigSource> sources = sources_among(seen);
  if (sources.empty() || pair_of(sources[0].files[0]) == nullptr) {
    std::vector<RigSource> one_in_each_folder;
    for (const Path& inner : std::vector(seen)) {
      if (!is_folder(inner)) continue;
      const std::vector<Path> files = contents_of(inner);
      seen.insert(seen.end(), files.begin(), files.end());
      for (const RigSource& source : sources_among(files)) {
        if (source.files.size() == 1) add_file(one_in_each_folder, source.format, source.files[0]);
        if (source.files.size() > 1) sources.push_back(source);
      }
    }
    sources.insert(sources.end(), one_in_each_folder.begin(), one_in_each_folder.end());
  }
  if (sources.empty()) sources = binary_models_in(folder);
  if (sources.size() == 1) return sources[0];
  if (sources.size() > 1) {
    throw file_error(
        folder, "the folder may hold several rigs, so name the files of one: " + listing(sources, folder));
  }
  for (const Path& file : seen) {
    if (const Pair* pair = pair_of(file)) return with_partner(*pair, file);
  }
  throw file_error(folder, fmt::format("the folder holds no calibration ({})", known_names));
}

RigFormat required_format(const Path& file) {
  require_readable(file);
  if (const auto format = format_of(file)) return *format;
  throw file_error(file, fmt::format("its name is not that of a calibration ({})", known_names));
}

/// Which files make up a rig, and in which format, going by their names alone.
RigSource find_rig(const std::vector<Path>& paths) {
  if (paths.empty()) throw UsageError("no rig is given");
  if (paths.size() == 1 && is_folder(paths[0])) return source_in(paths[0]);
  const RigFormat format = required_format(paths[0]);
  if (const Pair* pair = pair_of(paths[0])) {
    if (paths.size() == 1) return with_partner(*pair, paths[0]);
    if (RigSource source = pair_among(*pair, paths); paths.size() == 2 && source.files.size() == 2)
      return source;
  }
  for (std::size_t i = 1; i < paths.size(); ++i) {
    if (required_format(paths[i]) != format || !is_per_camera(format)) {
      throw file_error(paths[i], fmt::format("it does not make one rig with {}; give one rig, or a file for "
                                             "each camera in one format",
                                             paths[0].string()));
    }
  }
  return {format, paths};
}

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
  if (paths.empty()) throw UsageError("no rig is given");
  const io::RigSource source = io::find_rig(paths);
  return io::checked_rig(source.files.back(), io::read_entries(source));
}

Rig read_rig(const Path& path) { return read_rig(std::vector{path}); }

}  // namespace marey
