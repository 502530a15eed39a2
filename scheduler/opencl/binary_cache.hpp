#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace marey::detail {

/// The folder for one kind of cached file, under `chosen` or else the user's cache. Empty if there is none.
std::filesystem::path cache_folder(const std::filesystem::path& chosen, const char* kind);

/// Program binaries on disk. The cache is optional, so nothing here throws: a damaged entry is
/// a miss, and a folder that cannot be written stays empty.
class BinaryCache {
 public:
  using Binary = std::vector<unsigned char>;

  explicit BinaryCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// `identity` is all that the binary depends on. Returns nothing on a miss.
  [[nodiscard]] Binary load(const std::string& name, const std::string& identity) const;
  void store(const std::string& name, const std::string& identity, const Binary& binary) const;

 private:
  [[nodiscard]] std::filesystem::path entry(const std::string& name, const std::string& identity) const;

  std::filesystem::path folder_;
};

}  // namespace marey::detail
