#pragma once

#include <vector>

#include "io/frame_source.hpp"

namespace marey::io {

/// The images that a folder, a glob or an image's path names, in natural order and without hidden or
/// unrelated files. Empty if `input` names a file of another kind.
std::vector<Path> find_images(const Path& input);

/// False for a video, a folder, a glob and a TIFF stack.
bool is_one_image(const Path& input);

/// Encodes an image in the format of `path`'s extension.
std::string encode_image(const Path& path, const cv::Mat& image);

bool has_image_ending(const Path& path);

/// Whether the format of `path`'s extension can store this OpenCV depth, such as CV_16U.
bool can_hold(const Path& path, int type);

/// `mode` is made of OpenCV's IMREAD flags.
cv::Mat read_image(const Path& path, int mode);

/// As the file stores it, 16 bits included.
cv::Mat read_unchanged_image(const Path& path);

/// Throws if an image of this size is past the limit.
void require_size_within_limit(const Path& path, Size size);

}  // namespace marey::io
