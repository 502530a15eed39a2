#pragma once

#include "jobs/job_run.hpp"

namespace marey {

inline bool names_folder(const std::string& out) {
  std::error_code ignored;
  return !std::filesystem::is_other(out, ignored) &&
         (io::ending_of(out).empty() || std::filesystem::is_directory(out, ignored));
}

/// Files of one kind: one for a pair, or a folder of them.
class PairFiles {
 public:
  PairFiles(JobRun& run, const Path& path, std::string ending, bool is_folder) : ending_(std::move(ending)) {
    if (is_folder) {
      folder_ = &run.create_frames(path, {ending_});
    } else {
      file_ = &run.create<io::TextOutput>(path);
    }
  }

  void write(std::int64_t frame, std::string_view bytes) const {
    folder_ != nullptr ? folder_->write(frame, ending_, bytes) : file_->write(bytes);
  }

 private:
  std::string ending_;
  io::FrameFolderOutput* folder_ = nullptr;
  io::TextOutput* file_ = nullptr;
};

}  // namespace marey
