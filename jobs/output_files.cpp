#include "jobs/output_files.hpp"

#include <fmt/format.h>

#include <sys/stat.h>
#include <unistd.h>
#include <optional>
#include "io/image_files.hpp"

namespace marey::jobs {
namespace {

/// Nothing for what does not exist, and for a pipe or a device, which writing does not replace.
std::optional<std::pair<std::uintmax_t, std::uintmax_t>> file_id_of(const Path& path,
                                                                    bool is_standard_input) {
  struct stat status {};
  if ((is_standard_input ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0)
    return std::nullopt;
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

UsageError would_overwrite(const Path& path) {
  return UsageError{path.string() + " is an input, and would be overwritten"};
}

}  // namespace

void FileClaims::add_input(const Path& path) {
  const auto id = file_id_of(path, path == "-");
  if (!id) return;
  if (const auto output = replaced_.find(*id); output != replaced_.end())
    throw would_overwrite(output->second);
  inputs_.insert(*id);
}

void FileClaims::add_output(const Path& path) {
  if (std::error_code ignored; std::filesystem::is_other(path, ignored)) return;
  add_replaced(path);
  add_name(path);
}

void FileClaims::add_output_folder(const Path& path, const std::vector<Path>& replaced, bool gains_images) {
  for (const Path& file : replaced) add_replaced(file);
  if (const auto id = file_id_of(path, false); id && gains_images && inputs_.contains(*id))
    throw UsageError(path.string() + " is an input, and its images would be mixed with the results");
  add_name(path);
}

void FileClaims::add_replaced(const Path& path) {
  const auto id = file_id_of(path, false);
  if (!id) return;
  if (inputs_.contains(*id)) throw would_overwrite(path);
  replaced_.emplace(*id, path);
}

void FileClaims::add_name(const Path& path) {
  std::error_code ignored;
  const Path name = std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  if (!names_.insert(name.has_filename() ? name : name.parent_path()).second)
    throw UsageError(path.string() + " is named for two outputs");
}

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
