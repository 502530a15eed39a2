#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "io/text.hpp"

namespace marey::io {

namespace fs = std::filesystem;

Error file_error(const Path& path, const std::string& cause) { return Error{path.string() + ": " + cause}; }

void require_readable(const Path& path) {
  if (access(path.c_str(), R_OK) != 0)
    throw file_error(path, errno == ENOENT ? "no such file" : std::strerror(errno));
  if (fs::is_directory(path)) throw file_error(path, "this is a folder, not a file");
  if (!fs::is_regular_file(path))
    throw file_error(path, "this is a device or a pipe, but a file is needed here");
  if (fs::file_size(path) == 0) throw file_error(path, "the file is empty");
}

MappedFile::MappedFile(const Path& path, std::uintmax_t max_bytes) {
  require_readable(path);
  const std::uintmax_t size = fs::file_size(path);
  if (size > max_bytes) {
    throw file_error(path, fmt::format("the file has {} MB, and the limit for its kind is {} MB", size >> 20,
                                       max_bytes >> 20));
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED) throw file_error(path, "the file cannot be read");
  bytes_ = {static_cast<const char*>(memory), size};
}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

std::string read_text_file(const Path& path, std::uintmax_t max_bytes) {
  std::string text(MappedFile(path, max_bytes).bytes());
  if (text.find('\0') != std::string::npos)
    throw file_error(path, "this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::vector<Path> expand_glob(const Path& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches);
  std::vector<Path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

std::vector<Path> in_natural_order(std::vector<Path> paths) {
  std::vector<std::pair<std::string, Path>> keyed;
  keyed.reserve(paths.size());
  for (Path& path : paths) keyed.emplace_back(natural_key(path), std::move(path));
  std::ranges::sort(keyed);
  for (std::size_t i = 0; i < paths.size(); ++i) paths[i] = std::move(keyed[i].second);
  return paths;
}

std::string ending_of(const Path& path) { return lower_case(path.extension().string()); }

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

}  // namespace marey::io
