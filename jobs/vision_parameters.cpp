#include "jobs/vision_parameters.hpp"
#include "marey/flow.hpp"

#include <fmt/core.h>

#include "io/image_files.hpp"

namespace marey {

void append(Parameters& table, SiftOptions& options) {
  table.insert(
      table.end(),
      {number("contrast", options.contrast, 0.001, 1, "", "the least of a feature; lower finds more"),
       number("edge-ratio", options.edge_ratio, 2, 100, "",
              "by how much a feature may be more edge than spot"),
       choice("first-octave", options.first_octave, {"auto", "doubled", "original"},
              "doubling finds the finest features; auto does so up to 9 megapixels"),
       choice("descriptor", options.descriptor, {"sift", "root"},
              "sift matches OpenCV's; root is RootSIFT, which matches better, and is what COLMAP extracts")});
}

Parameters volume_parameters(Aggregation& aggregation, int& step_penalty, int& jump_penalty, int& memory_mb) {
  return {choice("aggregation", aggregation, {"sgm", "sgm8", "window"},
                 "semi-global along 4 or 8 paths, or the window alone"),
          number("step-penalty", step_penalty, 0, max_penalty, "", "along a path, for a change of one level"),
          number("jump-penalty", jump_penalty, 0, max_penalty, "", "for a larger one, away from edges"),
          number("memory", memory_mb, 16, 4096, "MB", "for the costs; a larger image is worked in bands")};
}

void require_size_for_sift(const Path& name, Size size, const SiftOptions& options, int min_side) {
  if (std::min(size.width, size.height) < min_side) {
    throw io::file_error(name, fmt::format("it is {}x{}, and features take at least {} pixels a side",
                                           size.width, size.height, min_side));
  }
  const bool doubles = options.first_octave == FirstOctave::doubled;
  if (ScaleSpaceShape{size, doubles}.first_octave_pixels() > max_first_octave_pixels) {
    throw io::file_error(
        name, fmt::format("{}x{}{} is past the limit of {} megapixels for features", size.width, size.height,
                          doubles ? ", doubled," : "", max_first_octave_pixels / 1'000'000));
  }
}

void require_size_for_flow(const io::FrameSource& source) {
  const auto [width, height] = source.size();
  if (std::min(width, height) >= patch_side) return;
  throw io::file_error(source.name(), fmt::format("it is {0}x{1}, but flow takes at least {2}x{2} pixels",
                                                  width, height, int{patch_side}));
}

void refuse_overlay(const JobRun& run, const std::string& job) {
  if (!run.options().overlay.empty())
    throw UsageError(
        fmt::format("{0} writes no video; for a picture, try marey view {0} ... --screenshot F.png", job));
}

void require_image_name(const std::string& path) {
  if (!path.empty() && !io::has_image_ending(path))
    throw UsageError(path + ": this must be an image, such as a .png file");
}

}  // namespace marey
