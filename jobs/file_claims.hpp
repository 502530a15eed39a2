#pragma once

#include <map>
#include <set>

#include "io/files.hpp"

namespace marey::jobs {

/// Keeps a run's outputs off its inputs and off each other, in whichever order they become known. Files that
/// exist are told apart as the system does it, so no link, mount or letter case hides one.
class FileClaims {
 public:
  /// "-" is standard input. Throws if the file is an output.
  void add_input(const Path& path);

  /// Throws if the file is an input, or another output.
  void add_output(const Path& path);

  /// A folder of numbered files, of which `replaced` would go. It may hold inputs, but one that is read as a
  /// clip must not gain images.
  void add_output_folder(const Path& path, const std::vector<Path>& replaced, bool gains_images);

 private:
  using FileId = std::pair<std::uintmax_t, std::uintmax_t>;

  void add_replaced(const Path& path);
  void add_name(const Path& path);

  std::set<FileId> inputs_;
  std::map<FileId, Path> replaced_;
  std::set<Path> names_;
};

}  // namespace marey::jobs
