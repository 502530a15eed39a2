#pragma once

#include <vector>

#include "engine/io/frame_source.hpp"

namespace marey {

/// The images that a folder, a glob or one image's path names, in natural order and without strays.
/// Nothing if `input` names a file of another kind.
std::vector<Path> find_images(const Path& input);

std::unique_ptr<FrameSource> open_images(const Path& name, std::vector<Path> images, double frame_rate);

/// A PNG file's bytes.
std::vector<std::uint8_t> encode_png(ImageView<const std::uint8_t> image);

/// Throws if an image of this size is past the limit.
void require_size_within_limit(const Path& path, Size size);

}  // namespace marey
