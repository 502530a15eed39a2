#include "jobs/output_files.hpp"

#include <fmt/format.h>

#include "io/image_files.hpp"

namespace marey::jobs {

bool names_folder(const std::string& out) {
  std::error_code ignored;
  return !std::filesystem::is_other(out, ignored) &&
         (io::ending_of(out).empty() || std::filesystem::is_directory(out, ignored));
}

Path file_or_within(const std::string& out, const std::string& name) {
  if (names_folder(out)) return Path(out) / name;
  if (std::error_code ignored;
      io::ending_of(out) != io::ending_of(name) && !std::filesystem::is_other(out, ignored))
    throw UsageError(
        fmt::format("{}: this job writes a {} file, or into a folder", out, io::ending_of(name)));
  return out;
}

io::FrameFolderOutput& OutputFiles::create_folder(const Path& folder, io::FrameFolderPlan plan) {
  const bool gains_images =
      !plan.only_clears && std::ranges::any_of(plan.endings, [](const std::string& ending) {
        return io::has_image_ending("frame" + ending) && ending != ".pfm";
      });
  claims_.add_output_folder(folder, io::numbered_files_in(folder, plan), gains_images);
  outputs_.push_back(std::make_unique<io::FrameFolderOutput>(folder, std::move(plan)));
  return static_cast<io::FrameFolderOutput&>(*outputs_.back());
}

void OutputFiles::clear_table(const Path& path, const std::string& header) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
    create<io::OutdatedTable>(path, header);
}

void OutputFiles::publish() {
  for (const auto& output : outputs_) output->close();
  for (const auto& output : outputs_) output->publish();
}

}  // namespace marey::jobs
