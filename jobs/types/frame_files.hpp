#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

/// Throws unless the job has just one result, which it is then limited to. `holder` is what the path names.
void require_one_result(Definition& job, const std::string& path, const std::string& holder = "one file",
                        const std::string& instead = "a folder");

/// A file for each frame: one file for a job with one result, or else a folder of numbered files.
class FrameFiles {
 public:
  /// `kind` is as for `Definition::folder_plan`.
  FrameFiles(Definition& job, const std::string& path, std::string ending, const std::string& kind = "");

  /// Writes what `encode` makes of each frame. That runs for several frames at once, as for `Writer::post`.
  [[nodiscard]] FrameWriter writing(std::function<std::string(const Frame&)> encode) const;

 private:
  std::string ending_;
  Writer* writer_;
  io::FrameFolderOutput* folder_ = nullptr;
  io::TextOutput* file_ = nullptr;
};

}  // namespace marey::jobs
