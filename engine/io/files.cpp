#include "engine/io/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace marey {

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

std::string read_file(const Path& path, std::uintmax_t most_bytes) {
  require_readable(path);
  const std::uintmax_t size = fs::file_size(path);
  if (size > most_bytes) {
    throw file_error(path, fmt::format("the file has {} MB, and the limit for its kind is {} MB", size >> 20,
                                       most_bytes >> 20));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw file_error(path, "the file cannot be read");
  }
  return bytes;
}

std::string read_text_file(const Path& path, std::uintmax_t most_bytes) {
  std::string text = read_file(path, most_bytes);
  if (text.find('\0') != std::string::npos)
    throw file_error(path, "this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string ending_of(const Path& path) { return lower_case(path.extension().string()); }

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

}  // namespace marey
