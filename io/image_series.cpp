#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>

#include "io/frame_source.hpp"
#include "io/image_files.hpp"
#include "io/tiff_stack.hpp"

namespace marey::io {
namespace {

class ImageSeries final : public FrameSource {
 public:
  ImageSeries(Path name, const std::vector<Path>& images, const SourceOptions& options)
      : name_(std::move(name)),
        files_(images),
        frame_rate_(options.image_fps),
        flags_(cv::IMREAD_ANYDEPTH | (options.ignores_exif ? cv::IMREAD_IGNORE_ORIENTATION : 0)) {
    for (const Path& file : files_) {
      const std::vector<int> pages = is_tiff(file) ? list_tiff_frames(file) : std::vector{0};
      for (const int page : pages)
        frames_.push_back({&file, pages.size() > 1 ? std::optional(page) : std::nullopt});
    }
    first_ = decode(0, cv::IMREAD_GRAYSCALE);
  }

  [[nodiscard]] const Path& name() const override { return name_; }
  [[nodiscard]] Size size() const override { return {first_.cols, first_.rows}; }
  [[nodiscard]] double frame_rate() const override { return frame_rate_; }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override { return std::ssize(frames_); }
  [[nodiscard]] bool has_colour() const override {
    if (!has_colour_) {
      const bool is_known = !converts_while_decoding(files_.front());
      has_colour_ = (is_known ? first_ : read_image(files_.front(), cv::IMREAD_ANYCOLOR)).channels() > 1;
    }
    return *has_colour_;
  }
  [[nodiscard]] std::optional<DeepFormat> deep_format() const override {
    return first_.depth() == CV_8U ? std::nullopt : std::optional(DeepFormat::of(first_.depth()));
  }
  [[nodiscard]] bool has_own_times() const override { return false; }
  void seek(std::int64_t frame) override { next_ = frame; }
  std::vector<double> frame_times_s() override { return even_times_s(std::ssize(frames_), frame_rate_); }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    if (next_ >= std::ssize(frames_)) return std::nullopt;
    if (grey.data != nullptr) convert(next_ == 0 ? first_ : decode(next_, cv::IMREAD_GRAYSCALE), grey, {});
    if (colour.data != nullptr) convert(decode(next_, cv::IMREAD_COLOR), {}, colour);
    return static_cast<double>(next_++) / frame_rate_;
  }

  std::optional<double> read_stored(cv::Mat& pixels) override {
    if (next_ >= std::ssize(frames_)) return std::nullopt;
    pixels = decode(next_, cv::IMREAD_ANYCOLOR);
    return static_cast<double>(next_++) / frame_rate_;
  }

 private:
  struct Frame {
    const Path* file;
    std::optional<int> page;  ///< Within a stack.
  };

  /// OpenCV cannot turn floats into grey or colour while it decodes them.
  static bool converts_while_decoding(const Path& file) { return !can_hold(file, CV_32F); }

  /// `colours` is only a hint: the image may come back as grey or as BGR.
  cv::Mat decode(std::int64_t number, cv::ImreadModes colours) {
    const auto& [file, page] = frames_[number];
    const int mode = flags_ | (converts_while_decoding(*file) ? colours : cv::IMREAD_ANYCOLOR);
    cv::Mat image = page ? pages_.read(*file, *page, mode) : read_image(*file, mode);
    if (!first_.empty() && image.size() != first_.size()) {
      throw file_error(*file, fmt::format("frame {} is {}x{}, but the frames before it are {}x{}", number,
                                          image.cols, image.rows, first_.cols, first_.rows));
    }
    return image;
  }

  /// A deep image in an 8-bit series is scaled by its own range.
  static void convert(const cv::Mat& image, ImageView<std::uint8_t> grey, ImageView<Bgr> colour) {
    RangeMeter meter(DeepFormat::of(image.depth()));
    meter.add(image);
    to_8_bits(image, meter.range(), grey, colour);
  }

  Path name_;
  std::vector<Path> files_;
  std::vector<Frame> frames_;
  double frame_rate_;
  int flags_;
  TiffPages pages_;
  cv::Mat first_;
  mutable std::optional<bool> has_colour_;
  std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_images(const Path& name, const std::vector<Path>& images,
                                         const SourceOptions& options) {
  return std::make_unique<ImageSeries>(name, images, options);
}

}  // namespace marey::io
