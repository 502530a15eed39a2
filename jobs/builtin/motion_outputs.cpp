#include "jobs/builtin/motion_outputs.hpp"

#include <fmt/format.h>

#include "engine/ops/corner_response.hpp"
#include "jobs/types/images.hpp"
#include "jobs/types/result_folder.hpp"

namespace marey::jobs {

std::optional<Value<GreyImage>> add_mask(Definition& job, const std::string& path, Size frame) {
  if (path.empty()) return std::nullopt;
  const auto source = job.run.inputs.open_mask(path);
  if (source->size() != frame) {
    throw io::file_error(path,
                         fmt::format("the mask is {}x{}, but the frames are {}x{}", source->size().width,
                                     source->size().height, frame.width, frame.height));
  }
  std::vector<std::uint8_t> pixels(frame.area() + block_slack);
  const GreyImage::View mask{pixels.data(), frame};
  source->read(mask, {});
  return job.constant<GreyImage>("mask", frame, mask);
}

void add_pyramid_layer(Definition& job, const Value<Pyramid>& pyramid) {
  job.add_output("pyramid", pyramid_type(pyramid), inner_layer("the frame in grey, halved at each level"));
}

void add_response_layer(Definition& job, const Value<GreyImage>& frame, const DetectorOptions& options) {
  job.output("response", job.add(ops::CornerResponse{options.corners.score}, frame),
             inner_layer("each pixel's corner score"));
}

void add_object_outputs(Definition& job, const ObjectValues& values, const std::string& out,
                        bool saves_masks) {
  job.add_output("evidence", image_type(values.cells, ImageKind::heat),
                 inner_layer("how much each cell differs from what was expected"));
  job.add_output("raw mask", bit_mask_type(values.raw_mask),
                 inner_layer("the evidence above the threshold, before its clean-up"));
  job.output("mask", values.mask,
             {.files = {saves_masks ? within(out, "masks") : ""},
              .help = "the objects' pixels",
              .kind = ImageKind::mask});
  job.output(
      "objects", values.objects,
      {.files = {within(out, "objects.csv")}, .help = "the objects, with their ids", .label = "boxes"});
  job.add_output("folder", result_folder_type(saves_masks), {.files = {out}});
}

}  // namespace marey::jobs
