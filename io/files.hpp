#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/limits.hpp"
#include "marey/error.hpp"

namespace marey {
using Path = std::filesystem::path;
}

namespace marey::io {

/// "path: cause".
Error file_error(const Path& path, const std::string& cause);

/// Throws unless `path` is a readable, non-empty regular file.
void require_readable(const Path& path);

/// A read-only, memory-mapped file.
class MappedFile {
 public:
  MappedFile(const Path& path, std::uintmax_t max_bytes);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// A text file without its byte-order mark.
std::string read_text_file(const Path& path, std::uintmax_t max_bytes = max_text_file_bytes);

/// The paths that match a shell pattern, in no order.
std::vector<Path> expand_glob(const Path& pattern);

/// Sorts numbers in names by value, so that 2.png comes before 10.png.
std::vector<Path> in_natural_order(std::vector<Path> paths);

/// The file's extension, with its dot and in lower case.
std::string ending_of(const Path& path);

std::string lower_case(std::string text);

}  // namespace marey::io
