#include "jobs/builtin/shared_parameters.hpp"
#include "cl_kernels/records/flow.h"

#include <fmt/format.h>

#include "io/image_files.hpp"

namespace marey::jobs {

using namespace option;

Parameters parameters_of(DetectorOptions& options) {
  CornerOptions& corners = options.corners;
  return {choice("method", corners.score, {"shi-tomasi", "harris"}, "the corner score"),
          number("max-corners", corners.most, 1, max_points, "", "keep this many of the strongest corners"),
          number("quality", corners.quality, 0, 1, "", "the least score, as a share of the best"),
          number("min-distance", corners.least_distance_px, 0, 256, "px", "between two corners"),
          plain("subpixel", options.subpixel, "move each corner to where its edges meet")};
}

Parameters parameters_of(TrackingOptions& options) {
  Parameter window =
      number("window", options.window_px, 3, 63, "px", "the side of the patch that is tracked; odd");
  window.stride = 2;
  return {
      window,
      number("levels", options.levels, 0, BuildPyramid::most_levels, "", "pyramid levels above the image"),
      number("iterations", options.iterations, 1, 100, "", "at most, on each level"),
      number("min-texture", options.least_texture, 0, 1000, "", "a patch with less squared gradient is flat"),
      number("min-correlation", options.least_correlation, -1, 1, "", "between a patch and its match"),
      number("max-return", options.most_return_px, 0, 100, "px",
             "how far tracking back may miss; 0 skips it")};
}

Parameters parameters_of(CleanUpOptions& options) {
  return {
      number("close", options.close_cells, 0, 31, "cells", "join parts that lie within twice this"),
      number("open", options.open_cells, 0, 31, "cells", "drop parts that are no wider than twice this"),
      number("min-area", options.min_area_cells, 0, 100000, "cells", "of an object"),
      number("memory", options.memory_frames, 0, 10000, "frames", "how long an unseen object keeps its id")};
}

Parameter mask_parameter(std::string& mask) {
  return file("mask", mask, Parameter::Role::optional_file, "IMAGE",
              "look only where this image is not black")
      .with(Parameter::per_input | Parameter::region_mask);
}

Parameters parameters_of(SiftOptions& options) {
  return {
      number("contrast", options.contrast, 0.001, 1, "", "the least of a feature; lower finds more"),
      number("edge-ratio", options.edge_ratio, 2, 100, "",
             "by how much a feature may be more edge than spot"),
      choice("first-octave", options.first_octave, {"auto", "doubled", "original"},
             "doubling finds the finest features; auto does so up to 9 megapixels"),
      choice("descriptor", options.descriptor, {"sift", "root"},
             "sift matches OpenCV's; root is RootSIFT, which matches better, and is what COLMAP extracts")};
}

Parameters volume_parameters(Aggregation& aggregation, const PenaltyParameter& penalty, int& memory_mb) {
  return grouped("Aggregation", {choice("aggregation", aggregation, {"sgm", "sgm8", "window"},
                                        "semi-global along 4 or 8 paths, or the window alone"),
                                 penalty(false, "step-penalty", "along a path, for a change of one level"),
                                 penalty(true, "jump-penalty", "for a larger one, away from edges"),
                                 number("memory", memory_mb, 16, 4096, "MB",
                                        "for the costs; a larger image is worked in bands")});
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

void require_one_size(const io::Sources& sources, const std::string& why) {
  const Size size = sources.front()->size(), other = sources.back()->size();
  if (other == size) return;
  throw io::file_error(sources.back()->name(),
                       fmt::format("it is {}x{}, but {} is {}x{}{}", other.width, other.height,
                                   sources.front()->name().string(), size.width, size.height, why));
}

Parameter networks_parameter(std::string& folder) {
  return option::file(
      "networks", folder, Parameter::Role::optional_file, "DIR",
      "holds pose_detection.tflite and pose_landmark_full.tflite, in place of the built-in ones");
}

}  // namespace marey::jobs
