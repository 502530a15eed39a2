// Drafts: the hidden temporary files and folders that outputs are written to until they are complete.
#pragma once

#include <atomic>
#include <memory>

#include "io/files.hpp"

namespace marey::io {

/// This process's drafts in one folder. It holds a lock file there, by which other runs tell that they are in
/// use. The system frees the lock however the process ends.
class DraftFolder {
 public:
  /// The instance that all outputs in the folder share. The first call removes drafts left by dead runs.
  static std::shared_ptr<DraftFolder> open(const Path& folder);

  explicit DraftFolder(Path folder);
  ~DraftFolder();
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;

  /// An unused path for a draft.
  Path new_draft();

 private:
  Path folder_;
  std::string owner_;
  int lock_ = -1;
  std::atomic<int> count_ = 0;
};

/// Removes the drafts in a folder whose runs have ended.
void remove_dead_drafts(const Path& folder);

}  // namespace marey::io
