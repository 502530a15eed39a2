#include "jobs/types/frame_files.hpp"

#include <fmt/format.h>

namespace marey::jobs {

void require_one_result(Definition& job, const std::string& path, const std::string& holder,
                        const std::string& instead) {
  if (const io::FrameRange frames = job.result_frames(); frames.end - frames.begin > 1) {
    throw UsageError(
        fmt::format("{}: {} holds one {}; name {}, or choose {}", path, holder,
                    job.pairs_frames || job.sources->size() == 2 ? "pair" : "frame", instead,
                    job.pairs_frames ? "two frames as in --frames 0:2" : "one frame as in --frames 0:1"));
  }
  job.limit_to_one_result();  // A video may have more frames than it declares.
}

FrameFiles::FrameFiles(Definition& job, const std::string& path, std::string ending)
    : ending_(std::move(ending)) {
  if (names_folder(path)) {
    folder_ = &job.run.files.create_folder(path, job.folder_plan({ending_}));
    return;
  }
  if (!io::ending_of(path).empty() && io::ending_of(path) != ending_)
    throw UsageError(fmt::format("{}: this must be a {} file or a folder", path, ending_));
  require_one_result(job, path);
  file_ = &job.run.files.create(path);
}

void FrameFiles::write(const Frame& frame, std::string_view bytes) const {
  if (folder_ != nullptr) folder_->write(frame.images.index, ending_, bytes);
  if (file_ != nullptr) file_->write(bytes);
}

}  // namespace marey::jobs
