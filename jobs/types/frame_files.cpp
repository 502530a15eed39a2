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

FrameFiles::FrameFiles(Definition& job, const std::string& path, std::string ending, const std::string& kind)
    : ending_(std::move(ending)), writer_(&job.add_writer(path)) {
  if (names_folder(path)) {
    folder_ = &job.run.files.create_folder(path, job.folder_plan({ending_}, kind));
    return;
  }
  if (!io::ending_of(path).empty() && io::ending_of(path) != ending_)
    throw UsageError(fmt::format("{}: this must be a {} file or a folder", path, ending_));
  require_one_result(job, path);
  file_ = &job.run.files.create(path);
}

FrameWriter FrameFiles::writing(std::function<std::string(const Frame&)> encode) const {
  return [files = *this, encode = std::move(encode)](const Frame& frame) {
    files.writer_->post(frame, [=](const Frame& own) {
      return [files, index = own.images.index, bytes = encode(own)] {
        if (files.folder_ != nullptr) files.folder_->write(index, files.ending_, bytes);
        if (files.file_ != nullptr) files.file_->write(bytes);
      };
    });
  };
}

}  // namespace marey::jobs
