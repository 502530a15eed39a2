#include "engine/io/image_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgcodecs.hpp>

#include "engine/io/opencv_views.hpp"
#include "engine/io/text.hpp"
#include "engine/limits.hpp"

namespace marey {
namespace {

namespace fs = std::filesystem;

/// OpenCV reads an image's header, makes room and decodes in one call, and tries its own allocator when
/// this one throws. What does stop it before the decoding is a pixel that takes no room.
class SizeGuard final : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int axes, const int* sizes, int type, void* data, std::size_t* steps,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    size = {sizes[1], sizes[0]};
    cv::UMatData* memory = usual_.allocate(axes, sizes, type, data, steps, access, usage);
    if (std::max(size.width, size.height) > most_image_side) steps[axes - 1] = 0;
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

/// The decoders paint the missing part of such a file grey, or complain on standard error.
bool is_cut_short(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return bytes.rfind("IEND") == std::string_view::npos;
  if (bytes.starts_with("\xFF\xD8"))
    return bytes.find("\xFF\xD9", bytes.find("\xFF\xDA")) == std::string_view::npos;
  return false;
}

cv::Mat decode(const Path& path, cv::ImreadModes mode) {
  const MappedFile file(path, most_image_file_bytes);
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
      throw file_error(path, fmt::format("it is past the limit of {} pixels a side", most_image_side));
    throw file_error(path, "the image cannot be decoded: " + error.err);
  }
  image.allocator = nullptr;
  if (image.empty()) throw file_error(path, "this is not an image, or it is damaged");
  require_size_within_limit(path, {image.cols, image.rows});
  return image;
}

class ImageSeries final : public FrameSource {
 public:
  ImageSeries(Path name, std::vector<Path> images, double frame_rate)
      : name_(std::move(name)),
        images_(std::move(images)),
        frame_rate_(frame_rate),
        first_(decode(images_.front(), cv::IMREAD_GRAYSCALE)) {}

  [[nodiscard]] const Path& name() const override { return name_; }
  [[nodiscard]] Size size() const override { return {first_.cols, first_.rows}; }
  [[nodiscard]] double frame_rate() const override { return frame_rate_; }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override { return std::ssize(images_); }
  [[nodiscard]] bool has_colour() const override {
    if (!has_colour_) has_colour_ = decode(images_.front(), cv::IMREAD_ANYCOLOR).channels() > 1;
    return *has_colour_;
  }
  [[nodiscard]] bool has_own_times() const override { return false; }
  void seek(std::int64_t frame) override { next_ = frame; }
  std::vector<double> frame_times_s() override { return even_times_s(std::ssize(images_), frame_rate_); }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    if (next_ >= std::ssize(images_)) return std::nullopt;
    const Path& path = images_[next_];
    const auto copy = [&](const cv::Mat& image, const cv::Mat& to) {
      if (image.size() != first_.size()) {
        throw file_error(path, fmt::format("frame {} is {}x{}, but the frames before it are {}x{}", next_,
                                           image.cols, image.rows, first_.cols, first_.rows));
      }
      image.copyTo(to);
    };
    if (grey.data != nullptr) copy(next_ == 0 ? first_ : decode(path, cv::IMREAD_GRAYSCALE), as_mat(grey));
    if (colour.data != nullptr) copy(decode(path, cv::IMREAD_COLOR), as_mat(colour));
    return static_cast<double>(next_++) / frame_rate_;
  }

 private:
  Path name_;
  std::vector<Path> images_;
  double frame_rate_;
  cv::Mat first_;
  mutable std::optional<bool> has_colour_;
  std::int64_t next_ = 0;
};

}  // namespace

bool has_image_ending(const Path& path) {
  constexpr std::array endings{".png",  ".jpg", ".jpeg", ".bmp", ".tif", ".tiff",
                               ".webp", ".pgm", ".ppm",  ".pbm", ".pnm"};
  return std::ranges::count(endings, ending_of(path)) > 0;
}

cv::Mat read_unchanged_image(const Path& path) { return decode(path, cv::IMREAD_UNCHANGED); }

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
  if (candidates.empty())
    throw file_error(input, is_folder ? "the folder holds no images" : "no image matches this pattern");
  return in_natural_order(std::move(candidates));
}

std::unique_ptr<FrameSource> open_images(const Path& name, std::vector<Path> images, double frame_rate) {
  return std::make_unique<ImageSeries>(name, std::move(images), frame_rate);
}

std::string encode_image(const Path& path, const cv::Mat& image) {
  std::vector<std::uint8_t> bytes;
  try {
    cv::imencode(ending_of(path), image, bytes);
  } catch (const cv::Exception& error) {
    throw file_error(path, "the image cannot be written in this format: " + error.err);
  }
  return {bytes.begin(), bytes.end()};
}

void require_size_within_limit(const Path& path, Size size) {
  if (std::max(size.width, size.height) <= most_image_side) return;
  throw file_error(path, fmt::format("frames of {}x{} are past the limit of {} pixels a side", size.width,
                                     size.height, most_image_side));
}

}  // namespace marey
