#include "jobs/motion_parameters.hpp"

#include <fmt/core.h>

#include "engine/limits.hpp"

namespace marey {

void append(Parameters& table, DetectorOptions& options) {
  CornerOptions& corners = options.corners;
  table.insert(
      table.end(),
      {choice("method", corners.score, {"shi-tomasi", "harris"}, "the corner score"),
       number("max-corners", corners.most, 1, max_points, "", "keep this many of the strongest corners"),
       number("quality", corners.quality, 0, 1, "", "the least score, as a share of the best"),
       number("min-distance", corners.least_distance_px, 0, 256, "px", "between two corners"),
       bound("subpixel", options.subpixel, "move each corner to where its edges meet")});
}

void append(Parameters& table, TrackingOptions& options) {
  Parameter window =
      number("window", options.window_px, 3, 63, "px", "the side of the patch that is tracked; odd");
  window.stride = 2;
  table.insert(
      table.end(),
      {window,
       number("levels", options.levels, 0, BuildPyramid::most_levels, "", "pyramid levels above the image"),
       number("iterations", options.iterations, 1, 100, "", "at most, on each level"),
       number("min-texture", options.least_texture, 0, 1000, "",
              "a patch with less squared gradient is flat"),
       number("min-correlation", options.least_correlation, -1, 1, "", "between a patch and its match"),
       number("max-return", options.most_return_px, 0, 100, "px",
              "how far tracking back may miss; 0 skips it")});
}

Parameter input_operand(std::string& input) {
  return file("input", input, Parameter::Role::operand, "INPUT",
              "a video, a folder of images, a quoted glob or an image");
}

Parameter mask_option(std::string& mask) {
  return file("mask", mask, Parameter::Role::optional_file, "IMAGE",
              "find corners only where this image is not black");
}

std::optional<Value<GreyImage>> add_mask(JobRun& run, Graph& graph, const std::string& path, Size frame) {
  if (path.empty()) return std::nullopt;
  const auto source = run.open_mask(path);
  if (source->size() != frame) {
    throw io::file_error(path,
                         fmt::format("the mask is {}x{}, but the frames are {}x{}", source->size().width,
                                     source->size().height, frame.width, frame.height));
  }
  std::vector<std::uint8_t> pixels(frame.area() + block_slack);
  const GreyImage::View mask{pixels.data(), frame};
  source->read(mask, {});
  return graph.constant<GreyImage>("mask", frame, mask);
}

}  // namespace marey
