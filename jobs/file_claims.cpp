#include "jobs/file_claims.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>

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

}  // namespace marey::jobs
