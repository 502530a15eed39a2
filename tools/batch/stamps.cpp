#include "tools/batch/stamps.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>
#include <map>

#include "io/frame_record.hpp"

namespace marey::tools {
namespace {

struct StampedFile {
  Path path;
  std::int64_t bytes;
  std::int64_t time_s;
};

std::vector<StampedFile> stamped_files(const Path& path) {
  std::error_code ignored;
  std::vector<Path> paths = exists(path, ignored) ? std::vector{path} : io::expand_glob(path);
  if (is_directory(path, ignored)) paths.assign(std::filesystem::directory_iterator(path, ignored), {});
  std::vector<StampedFile> files;
  for (const Path& file : io::in_natural_order(std::move(paths))) {
    struct stat status {};
    if (!file.filename().string().starts_with('.') && stat(file.c_str(), &status) == 0 &&
        S_ISREG(status.st_mode))
      files.push_back({file, status.st_size, status.st_mtime});
  }
  return files;
}

std::string middle_of(const StampedFile& file) {
  constexpr std::int64_t max_bytes = 16 << 10;
  std::string bytes(std::min(file.bytes, max_bytes), ' ');
  std::ifstream(file.path, std::ios::binary)
      .seekg((file.bytes - std::ssize(bytes)) / 2)
      .read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace

std::string stamp_of(const Path& path) {
  std::int64_t bytes = 0, newest_s = 0;
  for (const StampedFile& file : stamped_files(path)) {
    bytes += file.bytes;
    newest_s = std::max(newest_s, file.time_s);
  }
  return fmt::format("{} bytes at {}", bytes, newest_s);
}

std::string digest_of_names(const Path& path) {
  if (std::error_code ignored; is_regular_file(path, ignored)) return "";
  const std::vector<StampedFile> files = stamped_files(path);
  std::map<std::pair<std::int64_t, std::int64_t>, int> counts;
  for (const StampedFile& file : files) ++counts[{file.bytes, file.time_s}];
  std::string text;
  for (const StampedFile& file : files) {
    // Uncompressed frames of one second could swap their names unseen, so those are looked into.
    const bool has_twin = counts[{file.bytes, file.time_s}] > 1;
    text += fmt::format("{} {} {} {}\n", file.path.filename().string(), file.bytes, file.time_s,
                        has_twin ? io::checksum_of(middle_of(file)) : 0);
  }
  return fmt::format("{:016x}", io::checksum_of(text));
}

}  // namespace marey::tools
