#include "engine/io/tiff_stack.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <opencv2/imgcodecs.hpp>

#include "engine/io/image_files.hpp"

namespace marey {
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

/// ImageJ describes what its pages are in lines such as "channels=2".
void require_plain_stack(const Path& path, const std::string& description, bool has_one_page) {
  if (!description.starts_with("ImageJ=")) return;
  const auto count_of = [&](const std::string& name) {
    const std::size_t line = description.find("\n" + name + "=");
    return line == std::string::npos ? 1 : std::strtol(&description[line + name.size() + 2], nullptr, 10);
  };
  if (has_one_page && count_of("images") > 1 && std::filesystem::file_size(path) > UINT32_MAX)
    throw file_error(path,
                     "ImageJ gives a stack of over 4 GB no pages; save it as a BigTIFF or an image sequence");
  if (!has_one_page && (count_of("channels") > 1 || (count_of("slices") > 1 && count_of("frames") > 1)))
    throw file_error(path,
                     "this hyperstack mixes channels or slices with its frames; save one of them as a stack");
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
  if (!file) return {0};  // Decoding it names the fault.
  const char* text = tiff_field<const char*>(file.get(), TIFFTAG_IMAGEDESCRIPTION);
  require_plain_stack(path, text != nullptr ? text : "", TIFFLastDirectory(file.get()) != 0);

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
  // Not every program marks its thumbnails.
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

}  // namespace marey
