#include "jobs/types/result_folder.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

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

}  // namespace

OutputType result_folder_type(bool saves_masks) {
  return {.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    claim_result_folder(job, path, saves_masks);
    return FrameWriter();
  }};
}

}  // namespace marey::jobs
