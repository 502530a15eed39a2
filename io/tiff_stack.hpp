// TIFF files of many pages, as microscopes and high-speed cameras save their clips.
#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "io/files.hpp"

namespace marey::io {

bool is_tiff(const Path& path);

/// The indices of the pages that are frames, and not thumbnails or masks. If the file is truncated, the last
/// index is that of the page that cannot be read.
std::vector<int> list_tiff_frames(const Path& path);

/// Reads pages in batches when they are read in order, since OpenCV walks all earlier pages to reach one.
class TiffPages {
 public:
  /// `mode` is made of OpenCV's IMREAD flags.
  cv::Mat read(const Path& path, int page, int mode);

 private:
  Path path_;
  int first_ = 0;
  std::vector<cv::Mat> run_;
};

}  // namespace marey::io
