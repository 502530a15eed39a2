// What `filter` gives: pictures in the input's own depth, as far as the output can hold that.
#pragma once

#include <opencv2/core/mat.hpp>

#include "jobs/filter_chain.hpp"
#include "jobs/job_run.hpp"

namespace marey {

/// A chain's result for one frame. Floats go back from the scale of grey levels to numbers of `format`, or
/// without one are rounded to 8 bits.
cv::Mat picture_of(const Chain& chain, const io::Frames& frames, const Pending& result,
                   std::optional<io::DeepFormat> format);

/// One image, a video or a folder of images, by the name's ending.
class PictureFiles {
 public:
  /// Warns if the result is deep, and the files cannot be.
  PictureFiles(JobRun& run, const Path& path, const Chain& chain, const io::FrameSource& source);

  [[nodiscard]] bool holds_one() const { return image_ != nullptr; }
  void write(const io::Frames& frames, const Pending& result);

 private:
  const Chain& chain_;
  std::optional<io::DeepFormat> format_;  ///< Of the files.
  std::string frame_ending_;
  io::FrameFolderOutput* folder_ = nullptr;
  io::TextOutput* image_ = nullptr;
  io::VideoOutput* video_ = nullptr;
  cv::Mat colour_;
};

}  // namespace marey
