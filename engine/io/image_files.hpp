#pragma once

#include <vector>

#include "engine/io/frame_source.hpp"

namespace cv {
class Mat;
}

namespace marey {

/// The images that a folder, a glob or one image's path names, in natural order and without strays.
/// Nothing if `input` names a file of another kind.
std::vector<Path> find_images(const Path& input);

std::unique_ptr<FrameSource> open_images(const Path& name, std::vector<Path> images, double frame_rate);

/// A file's bytes, in the format of `path`'s ending.
std::string encode_image(const Path& path, const cv::Mat& image);

bool has_image_ending(const Path& path);

/// As the file stores it, 16 bits included.
cv::Mat read_unchanged_image(const Path& path);

/// Throws if an image of this size is past the limit.
void require_size_within_limit(const Path& path, Size size);

}  // namespace marey
