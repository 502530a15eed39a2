#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

/// Throws unless the job has just one result, which it is then limited to. `holder` is what the path names.
void require_one_result(Definition& job, const std::string& path, const std::string& holder = "one file",
                        const std::string& instead = "a folder");

/// A file for each frame: one file for a job with one result, or else a folder of numbered files.
class FrameFiles {
 public:
  FrameFiles(Definition& job, const std::string& path, std::string ending);

  void write(const Frame& frame, std::string_view bytes) const;

 private:
  std::string ending_;
  io::FrameFolderOutput* folder_ = nullptr;
  io::TextOutput* file_ = nullptr;
};

}  // namespace marey::jobs
