#pragma once

#include <optional>
#include <set>
#include <vector>

#include "io/files.hpp"

namespace marey::viewer {

/// A popup that browses folders. It belongs within the dialog that opens it.
class FilePicker {
 public:
  /// Opens in the folder of `near`, if that exists.
  void open(const std::string& near, bool takes_several);

  /// Returns the selection, once: the picked files, or else the folder being shown.
  std::optional<std::vector<std::string>> show();

 private:
  struct Entry {
    std::string name;
    bool is_folder;
  };

  void go_to(const Path& folder);
  bool show_entries();

  bool is_opening_ = false;
  bool takes_several_ = false;
  Path folder_;
  std::string typed_;
  std::string error_;
  std::vector<Entry> entries_;
  std::set<int> picked_;
};

}  // namespace marey::viewer
