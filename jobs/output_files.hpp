#pragma once

#include <map>
#include <set>
#include "io/files.hpp"
#include "io/frame_folder.hpp"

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

/// Where a job's one file goes: `out` itself, or `name` within it if it has no ending. Throws if it has
/// another ending than `name`.
Path file_or_within(const std::string& out, const std::string& name);

/// True for a folder, and for a new name without an ending.
bool names_folder(const std::string& out);

/// All files that a run writes. They stay off its inputs, and take their names together when it ends.
class OutputFiles {
 public:
  /// Marks a file as one that no output may replace.
  void protect(const Path& input) { claims_.add_input(input); }

  /// `open` makes the output, once its path is known to be free.
  template <class Open>
  auto& create_with(const Path& path, const Open& open) {
    claims_.add_output(path);
    auto output = open();
    auto& made = *output;
    outputs_.push_back(std::move(output));
    return made;
  }

  template <class Kind = io::TextOutput, class... Arguments>
  Kind& create(const Path& path, const Arguments&... arguments) {
    return create_with(path, [&] { return std::make_unique<Kind>(path, arguments...); });
  }

  io::FrameFolderOutput& create_folder(const Path& folder, io::FrameFolderPlan plan);

  /// Removes an earlier run's table with this first line, which this run does not write.
  void clear_table(const Path& path, const std::string& header);

  /// All or none: a full disk must not leave new files beside old ones.
  void publish();

 private:
  FileClaims claims_;
  std::vector<std::unique_ptr<io::Output>> outputs_;
};

}  // namespace marey::jobs
