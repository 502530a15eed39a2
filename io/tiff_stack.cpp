#include "io/tiff_stack.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <opencv2/imgcodecs.hpp>

#include "io/image_files.hpp"

namespace marey::io {
namespace {

template <class Value>
Value tiff_field(TIFF* file, std::uint32_t tag) {
  Value value{};
  TIFFGetField(file, tag, &value);
  return value;
}

Size tiff_page_size(TIFF* file) {
  const auto side = [&](std::uint32_t tag) {
    return static_cast<int>(std::min<std::uint32_t>(tiff_field<std::uint32_t>(file, tag), INT_MAX));
  };
  return {side(TIFFTAG_IMAGEWIDTH), side(TIFFTAG_IMAGELENGTH)};
}

/// Rejects sample types that OpenCV cannot read. It would report them as damage, on standard error.
void require_supported_samples(const Path& path, TIFF* file) {
  const int bits = tiff_field<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE);
  const int kind = tiff_field<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT);
  const bool is_float = kind == SAMPLEFORMAT_IEEEFP;
  if (is_float ? bits >= 32 : bits <= 16 || (bits == 32 && kind == SAMPLEFORMAT_INT)) return;
  throw file_error(
      path, fmt::format("its pixels are {}-bit {}, which are not read; save them as 32-bit floats", bits,
                        is_float                   ? "floats"
                        : kind == SAMPLEFORMAT_INT ? "integers"
                                                   : "unsigned integers"));
}

/// ImageJ describes what its pages are in lines such as "channels=2", and OME in attributes such as
/// SizeC="2".
void require_plain_stack(const Path& path, TIFF* file) {
  const char* text = tiff_field<const char*>(file, TIFFTAG_IMAGEDESCRIPTION);
  const std::string description = text != nullptr ? text : "";
  const auto count_after = [&](const std::string& label) {
    const std::size_t at = description.find(label);
    return at == std::string::npos ? 1 : std::strtol(&description[at + label.size()], nullptr, 10);
  };
  const bool is_imagej = description.starts_with("ImageJ=");
  if (TIFFLastDirectory(file) != 0) {
    // A single frame that was cut from a stack may still have the stack's description.
    const double stack_bytes = static_cast<double>(count_after("\nimages=")) *
                               static_cast<double>(TIFFScanlineSize64(file)) * tiff_page_size(file).height;
    if (is_imagej && count_after("\nimages=") > 1 &&
        static_cast<double>(std::filesystem::file_size(path)) >= stack_bytes)
      throw file_error(path,
                       "this ImageJ stack has no pages, as those of over 4 GB; save it as an OME-TIFF or an "
                       "image sequence");
    return;
  }
  const long colours = std::max<long>(tiff_field<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL), 1);
  const std::array axes =
      is_imagej ? std::array{count_after("\nchannels="), count_after("\nslices="), count_after("\nframes=")}
                : std::array{count_after(" SizeC=\"") / colours, count_after(" SizeZ=\""),
                             count_after(" SizeT=\"")};
  if (std::ranges::count_if(axes, [](long count) { return count > 1; }) > 1)
    throw file_error(path,
                     "this hyperstack mixes channels, slices or frames; save one series of them as a stack");
}

}  // namespace

bool is_tiff(const Path& path) { return ending_of(path) == ".tif" || ending_of(path) == ".tiff"; }

std::vector<int> list_tiff_frames(const Path& path) {
  [[maybe_unused]] static const bool is_silent = [] {
    TIFFSetErrorHandler(nullptr);
    TIFFSetWarningHandler(nullptr);
    return true;
  }();
  const std::unique_ptr<TIFF, void (*)(TIFF*)> file(
      std::filesystem::is_regular_file(path) ? TIFFOpen(path.c_str(), "rmO") : nullptr, TIFFClose);
  if (!file) return {0};  // The error is reported when it is decoded.
  require_supported_samples(path, file.get());
  require_plain_stack(path, file.get());

  std::vector<int> frames{0};
  const Size size = tiff_page_size(file.get());
  require_size_within_limit(path, size);
  bool has_two_of_one_size = false;
  for (int page = 1; TIFFLastDirectory(file.get()) == 0; ++page) {
    if (TIFFReadDirectory(file.get()) == 0) {
      frames.push_back(page);
      return frames;
    }
    require_size_within_limit(path, tiff_page_size(file.get()));
    if ((tiff_field<std::uint32_t>(file.get(), TIFFTAG_SUBFILETYPE) &
         (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0)
      continue;
    frames.push_back(page);
    has_two_of_one_size = has_two_of_one_size || tiff_page_size(file.get()) == size;
  }
  // Not every program marks its thumbnails, so it is a stack only if another page has the first one's size.
  return has_two_of_one_size ? frames : std::vector{0};
}

cv::Mat TiffPages::read(const Path& path, int page, int mode) {
  const int end = path == path_ ? first_ + static_cast<int>(run_.size()) : 0;
  if (page >= first_ && page < end) return run_[page - first_];

  constexpr std::size_t max_run_bytes = 64 << 20;
  std::size_t count = 1;
  if (page == end && page > 0 && !run_.empty())
    count =
        std::clamp<std::size_t>(max_run_bytes / (run_[0].total() * run_[0].elemSize()), 1, 2 * run_.size());
  path_ = path;
  first_ = page;
  run_.clear();
  cv::imreadmulti(path, run_, page, static_cast<int>(count), mode);
  if (run_.empty()) throw file_error(path, fmt::format("the stack is cut short or damaged at page {}", page));
  return run_.front();
}

}  // namespace marey::io
