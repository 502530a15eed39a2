#include "tools/score/masks.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "io/frame_source.hpp"
#include "io/image_files.hpp"
#include "marey/data.hpp"

namespace marey::tools {
namespace {

double share_or_one(std::int64_t part, std::int64_t rest) {
  return part + rest > 0 ? static_cast<double>(part) / static_cast<double>(part + rest) : 1;
}

/// A folder's images by the last number in their names; none unless each has its own.
std::map<std::int64_t, Path> numbered_images(const Path& folder) {
  static const std::regex last_number(R"((\d{1,12})\D*$)");
  std::map<std::int64_t, Path> images;
  if (!is_directory(folder)) return images;
  for (const Path& image : io::find_images(folder)) {
    const std::string stem = image.stem().string();
    std::smatch number;
    if (!std::regex_search(stem, number, last_number) || !images.emplace(std::stoll(number[1]), image).second)
      return {};
  }
  return images;
}

struct MaskSources {
  std::unique_ptr<io::FrameSource> found, truth;
  bool lacks_first = false;  ///< The pairs begin after the first frame of the result.
};

MaskSources open_masks(const Path& result, const Path& truth, int offset) {
  const auto found = numbered_images(result), wanted = numbered_images(truth);
  if (found.empty() || wanted.empty() || (offset == 0 && wanted.size() >= found.size())) {
    if (offset != 0) throw UsageError("--offset is for two folders of numbered masks");
    return {io::open_source(result), io::open_source(truth)};
  }
  std::vector<Path> own, true_ones;
  for (const auto& [number, image] : wanted) {
    if (!found.contains(number - offset)) {
      throw io::file_error(
          result, fmt::format("it has no mask {} for the truth's {}; if the two count from different "
                              "frames, give --offset",
                              number - offset, image.filename().string()));
    }
    own.push_back(found.at(number - offset));
    true_ones.push_back(image);
  }
  return {io::open_images(result, own, {}), io::open_images(truth, true_ones, {}),
          wanted.begin()->first - offset != found.begin()->first};
}

}  // namespace

double MaskOverlap::add(ImageView<const std::uint8_t> found, ImageView<const std::uint8_t> truth) {
  std::array<std::array<std::int64_t, 2>, 256>
      counts{};  // By the truth's level, and by whether it was found.
  for (int y = 0; y < truth.size.height; ++y) {
    for (int x = 0; x < truth.size.width; ++x) ++counts.at(truth(x, y)).at(found(x, y) != 0 ? 1 : 0);
  }
  std::int64_t labelled = 0;
  for (const int label : {0, 50, 85, 170, 255}) labelled += counts.at(label)[0] + counts.at(label)[1];
  const bool has_labels = labelled == truth.size.area();

  MaskOverlap own;
  for (int level = 0; level < 256; ++level) {
    const auto [missed, hit] = counts.at(level);
    if (level == 0 || (has_labels && level == 50)) {
      own.only_found += hit;
    } else if (!has_labels || level == 255) {
      own.both += hit;
      own.only_true += missed;
    } else {
      own.unscored += hit + missed;
    }
  }
  *this = {both + own.both, only_found + own.only_found, only_true + own.only_true, unscored + own.unscored};
  return own.jaccard();
}

double MaskOverlap::jaccard() const { return share_or_one(both, only_found + only_true); }
double MaskOverlap::f_measure() const { return share_or_one(2 * both, only_found + only_true); }
double MaskOverlap::precision() const { return share_or_one(both, only_found); }
double MaskOverlap::recall() const { return share_or_one(both, only_true); }

std::string describe_masks(const Path& result, const Path& truth, int offset) {
  const auto [found, wanted, lacks_first] = open_masks(result, truth, offset);
  const Size size = wanted->size();
  if (found->size() != size) {
    throw io::file_error(result,
                         fmt::format("its masks are {}x{}, but the truth's are {}x{}", found->size().width,
                                     found->size().height, size.width, size.height));
  }
  std::vector<std::uint8_t> a(size.area() + block_slack), b(a.size());
  const bool is_one = io::is_one_image(result);
  MaskOverlap pooled;
  double sum = 0;
  int frames = 0;
  for (int read = 0;; ++read) {
    const bool has_found = found->read({a.data(), size}, {}).has_value();
    if (has_found != wanted->read({b.data(), size}, {}).has_value()) {
      throw io::file_error(
          has_found ? truth : result,
          fmt::format("it has only {} masks, fewer than the other; they are paired in order", read));
    }
    if (!has_found) break;
    if (read == 0 && !is_one && !lacks_first) continue;  // Motion shows from a clip's second frame on.
    sum += pooled.add({a.data(), size}, {b.data(), size});
    ++frames;
  }
  if (frames == 0) throw io::file_error(result, "masks are scored from the second on, and it has only one");
  std::string measure = fmt::format("F-measure {:.3f} (precision {:.3f}, recall {:.3f})", pooled.f_measure(),
                                    pooled.precision(), pooled.recall());
  if (pooled.unscored > 0) {
    measure +=
        fmt::format("; {:.1f}% of the truth is 85 or 170, which is not scored, as in CDnet",
                    100.0 * static_cast<double>(pooled.unscored) / static_cast<double>(frames * size.area()));
  }
  return is_one ? fmt::format("Jaccard index {:.3f}; {}", sum, measure)
                : fmt::format("mean Jaccard index {:.3f} over {} frames; pooled {}", sum / frames, frames,
                              measure);
}

}  // namespace marey::tools
