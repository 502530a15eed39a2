#include "jobs/builtin/motion_outputs.hpp"

#include <fmt/format.h>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include "engine/ops/corner_response.hpp"
#include "jobs/types/images.hpp"

namespace marey::jobs {
namespace {

/// It is written only where the tables do not tell all: for a range of frames, or beside the user's own
/// masks.
constexpr auto run_record_name = ".marey-run.json";
constexpr auto run_record_start = R"({"version":1,)";

/// The `--frames` of the run that the record is of; nothing without one that can be read.
std::optional<std::string> recorded_frames(const Path& path) {
  if (std::error_code ignored; !is_regular_file(path, ignored)) return std::nullopt;
  const auto record = nlohmann::json::parse(std::ifstream(path), nullptr, false);
  if (!record.contains("frames") || !record["frames"].is_string()) return std::nullopt;
  return record["frames"].get<std::string>();
}

void claim_result_folder(Definition& job, const Path& folder, bool saves_masks) {
  Run& run = job.run;
  const Path record = folder / run_record_name, masks = folder / "masks";
  const bool has_results = exists(folder / "objects.csv");
  const std::optional<std::string> earlier = recorded_frames(record);
  if (has_results && !earlier.value_or("").empty() && !run.options.overwrite) {
    const io::FrameRange had = RunOptions{.frames = *earlier}.range(), asked = run.options.range();
    if (had.begin < asked.begin || had.end > asked.end) {
      throw io::file_error(
          folder, fmt::format("it holds the results of --frames {}; write into another folder, or give "
                              "--overwrite to have them replaced",
                              *earlier));
    }
  }

  // Masks with no record are the user's own, such as a data set's truth, unless they came with those results.
  const bool are_masks_ours =
      io::read_frame_record(masks).value_or(io::FrameRecord()).kind == "masks" || (has_results && !earlier);
  io::FrameFolderPlan clearing = job.folder_plan({".png"}, "masks");
  clearing.only_clears = true;
  if (!saves_masks && are_masks_ours && !io::numbered_files_in(masks, clearing).empty())
    run.files.create_folder(masks, clearing);

  const std::string& frames = run.options.frames;
  if (frames.empty() && (are_masks_ours || io::numbered_files_in(masks, {}).empty() || saves_masks)) {
    run.files.clear_table(record, run_record_start);
  } else {
    run.files.create(record, fmt::format("{}\"frames\":\"{}\"}}\n", run_record_start, frames));
  }
}

/// The folder holds one run: an earlier run's masks go if this one saves none. One with the results of frames
/// that this run would not give again is refused, unless the user has asked to overwrite.
OutputType result_folder_type(bool saves_masks) {
  return {.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    claim_result_folder(job, path, saves_masks);
    return FrameWriter();
  }};
}

}  // namespace

std::optional<Value<GreyImage>> add_mask(Graph& graph, Run& run, const std::string& path, Size frame) {
  if (path.empty()) return std::nullopt;
  const auto source = run.inputs.open_mask(path);
  if (source->size() != frame) {
    throw io::file_error(path,
                         fmt::format("the mask is {}x{}, but the frames are {}x{}", source->size().width,
                                     source->size().height, frame.width, frame.height));
  }
  std::vector<std::uint8_t> pixels(frame.area() + block_slack);
  const GreyImage::View mask{pixels.data(), frame};
  source->read(mask, {});
  if (std::all_of(mask.data, mask.data + frame.area(), std::logical_not()))
    run.listener.warn(fmt::format("the mask {} is all black, so there is nowhere to look", path));
  return graph.constant<GreyImage>("mask", frame, mask);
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
                 inner_layer("how much speaks for each cell's being an object's"));
  job.add_output("raw mask", bit_mask_type(values.raw_mask),
                 inner_layer("the objects' cells before the clean-up"));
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
