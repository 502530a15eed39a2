#include <fmt/format.h>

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
    first_number_ = options.skips_odd_images ? first_of_usual_size() : 0;
    first_ = decode(first_number_, cv::IMREAD_GRAYSCALE);
    if (options.skips_odd_images) warn_of_odd_ = options.messages.warn;
  }

  [[nodiscard]] const Path& name() const override { return name_; }
  [[nodiscard]] Size size() const override { return {first_.cols, first_.rows}; }
  [[nodiscard]] double frame_rate() const override { return frame_rate_; }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override { return std::ssize(frames_); }
  [[nodiscard]] bool has_colour() const override {
    if (!has_colour_) {
      const Path& file = *frames_[first_number_].file;
      has_colour_ =
          (converts_while_decoding(file) ? read_image(file, cv::IMREAD_ANYCOLOR) : first_).channels() > 1;
    }
    return *has_colour_;
  }
  [[nodiscard]] std::optional<DeepFormat> deep_format() const override {
    return first_.depth() == CV_8U ? std::nullopt : std::optional(DeepFormat::of(first_.depth()));
  }
  [[nodiscard]] bool has_own_times() const override { return false; }
  [[nodiscard]] bool was_lost() const override { return was_lost_; }
  void seek(std::int64_t frame) override { next_ = frame; }
  std::vector<double> frame_times_s() override { return even_times_s(std::ssize(frames_), frame_rate_); }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    if (next_ >= std::ssize(frames_)) return std::nullopt;
    was_lost_ = false;
    if (grey.data != nullptr)
      convert(next_ == first_number_ ? first_ : decode_next(cv::IMREAD_GRAYSCALE), grey, {});
    if (colour.data != nullptr) convert(decode_next(cv::IMREAD_COLOR), {}, colour);
    return static_cast<double>(next_++) / frame_rate_;
  }

  std::optional<double> read_stored(cv::Mat& pixels) override {
    if (next_ >= std::ssize(frames_)) return std::nullopt;
    was_lost_ = false;
    pixels = decode_next(cv::IMREAD_ANYCOLOR);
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
      throw file_error(*file,
                       fmt::format("frame {} is {}x{}, but the {} are {}x{}", number, image.cols, image.rows,
                                   warn_of_odd_ ? "others" : "frames before it", first_.cols, first_.rows));
    }
    return image;
  }

  cv::Mat decode_next(cv::ImreadModes colours) try {
    return decode(next_, colours);
  } catch (const Error& error) {
    if (!warn_of_odd_) throw;
    warn_of_odd_(fmt::format("{}; it is left out", error.what()));
    was_lost_ = true;
    return cv::Mat::zeros(first_.size(), first_.type());
  }

  /// Going by a few frames from all over the series.
  std::int64_t first_of_usual_size() {
    constexpr int max_tried = 9;
    std::vector<std::pair<std::int64_t, cv::Size>> tried;
    for (std::int64_t number = 0; number < std::ssize(frames_);
         number += 1 + std::ssize(frames_) / max_tried) {
      try {
        tried.emplace_back(number, decode(number, cv::IMREAD_GRAYSCALE).size());
      } catch (const Error&) {
        continue;  // It is named when it is read.
      }
    }
    const auto count_of = [&](const auto& one) {
      return std::ranges::count(tried, one.second, &decltype(tried)::value_type::second);
    };
    return tried.empty() ? 0 : std::ranges::max(tried, {}, count_of).first;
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
  cv::Mat first_;  ///< The frame that gives the size and the depth.
  std::int64_t first_number_ = 0;
  std::function<void(const std::string&)> warn_of_odd_;
  bool was_lost_ = false;
  mutable std::optional<bool> has_colour_;
  std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_images(const Path& name, const std::vector<Path>& images,
                                         const SourceOptions& options) {
  return std::make_unique<ImageSeries>(name, images, options);
}

}  // namespace marey::io
