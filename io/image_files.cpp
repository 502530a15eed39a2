#include "io/image_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgcodecs.hpp>

#include "engine/limits.hpp"
#include "io/text.hpp"
#include "io/tiff_stack.hpp"

namespace marey::io {
namespace {

namespace fs = std::filesystem;

/// Stops an oversized image before it is decoded. OpenCV reads the header, allocates and decodes in one call,
/// and falls back to its own allocator if this one throws. So this sets the pixel step to 0, which OpenCV
/// rejects.
class SizeGuard final : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int axes, const int* sizes, int type, void* data, std::size_t* steps,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    size = {sizes[1], sizes[0]};
    cv::UMatData* memory = usual_.allocate(axes, sizes, type, data, steps, access, usage);
    if (std::max(size.width, size.height) > max_image_side) steps[axes - 1] = 0;
    return memory;
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    return usual_.allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { usual_.deallocate(data); }

  mutable Size size;

 private:
  const cv::MatAllocator& usual_ = *cv::Mat::getStdAllocator();
};

/// Detects a truncated PNG or JPEG. The decoders would fill the rest with grey, or print to standard error.
bool is_cut_short(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return bytes.rfind("IEND") == std::string_view::npos;
  if (bytes.starts_with("\xFF\xD8"))
    return bytes.find("\xFF\xD9", bytes.find("\xFF\xDA")) == std::string_view::npos;
  return false;
}

/// Jobs write results in these formats, so such files count as frames only in a folder with no other images.
bool has_float_ending(const Path& path) { return ending_of(path) == ".pfm" || ending_of(path) == ".exr"; }

}  // namespace

cv::Mat read_image(const Path& path, int mode) {
  const MappedFile file(path, max_image_file_bytes);
  const std::string_view bytes = file.bytes();
  if (is_cut_short(bytes)) throw file_error(path, "the image is cut short");
  SizeGuard guard;
  cv::Mat image;
  image.allocator = &guard;
  try {
    if (cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, const_cast<char*>(bytes.data())), mode,
                     &image)
            .empty())
      image.release();
  } catch (const cv::Exception& error) {
    require_size_within_limit(path, guard.size);
    if (error.func == "validateInputImageSize")
      throw file_error(path, fmt::format("it is past the limit of {} pixels a side", max_image_side));
    throw file_error(path, "the image cannot be decoded: " + error.err);
  }
  image.allocator = nullptr;
  if (image.empty()) throw file_error(path, "this is not an image, or it is damaged");
  require_size_within_limit(path, {image.cols, image.rows});
  return image;
}

bool has_image_ending(const Path& path) {
  constexpr std::array endings{".png",  ".jpg", ".jpeg", ".bmp", ".tif", ".tiff",
                               ".webp", ".pgm", ".ppm",  ".pbm", ".pnm"};
  return std::ranges::count(endings, ending_of(path)) > 0 || has_float_ending(path);
}

bool can_hold(const Path& path, int type) {
  const std::string ending = ending_of(path);
  if (type == CV_8U || is_tiff(path)) return true;
  if (type == CV_16U) return ending == ".png" || ending == ".pgm" || ending == ".ppm" || ending == ".pnm";
  return type == CV_32F && has_float_ending(path);
}

cv::Mat read_unchanged_image(const Path& path) { return read_image(path, cv::IMREAD_UNCHANGED); }

std::vector<Path> find_images(const Path& input) {
  std::error_code error;
  std::vector<Path> candidates;
  const bool is_folder = fs::is_directory(input, error);
  if (is_folder) {
    for (const auto& entry : fs::directory_iterator(input, error)) candidates.push_back(entry.path());
    if (error) throw file_error(input, error.message());
  } else if (!fs::exists(input, error) && input.string().find_first_of("*?[") != std::string::npos) {
    candidates = expand_glob(input);
  } else {
    return has_image_ending(input) ? std::vector{input} : std::vector<Path>{};
  }

  std::erase_if(candidates, [](const Path& path) {
    return !has_image_ending(path) || path.filename().string().starts_with('.');
  });
  if (!std::ranges::all_of(candidates, has_float_ending)) std::erase_if(candidates, has_float_ending);
  if (candidates.empty())
    throw file_error(input, is_folder ? "the folder holds no images" : "no image matches this pattern");
  return in_natural_order(std::move(candidates));
}

bool is_one_image(const Path& input) {
  return find_images(input) == std::vector{input} && (!is_tiff(input) || list_tiff_frames(input).size() == 1);
}

std::string encode_image(const Path& path, const cv::Mat& image) {
  std::vector<std::uint8_t> bytes;
  try {
    // OpenCV would squeeze floats in colour into 16 bits of brightness.
    const bool is_float_tiff = is_tiff(path) && image.type() == CV_32FC3;
    constexpr int uncompressed = 1;
    cv::imencode(
        ending_of(path), image, bytes,
        is_float_tiff ? std::vector<int>{cv::IMWRITE_TIFF_COMPRESSION, uncompressed} : std::vector<int>());
  } catch (const cv::Exception& error) {
    throw file_error(path, "the image cannot be written in this format: " + error.err);
  }
  return {bytes.begin(), bytes.end()};
}

void require_size_within_limit(const Path& path, Size size) {
  if (std::max(size.width, size.height) <= max_image_side) return;
  throw file_error(path, fmt::format("frames of {}x{} are past the limit of {} pixels a side", size.width,
                                     size.height, max_image_side));
}

}  // namespace marey::io
