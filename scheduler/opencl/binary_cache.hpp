#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace marey::detail {

/// Program binaries on disk. A cache is only ever a shortcut, so nothing here fails: a damaged entry is
/// a miss, and a folder that cannot be written stays empty.
class BinaryCache {
 public:
  using Binary = std::vector<unsigned char>;

  /// With an empty `folder`, uses the user's cache folder.
  explicit BinaryCache(std::filesystem::path folder);

  /// `identity` is all that the binary depends on. Returns nothing on a miss.
  [[nodiscard]] Binary load(const std::string& name, const std::string& identity) const;
  void store(const std::string& name, const std::string& identity, const Binary& binary) const;

 private:
  [[nodiscard]] std::filesystem::path entry(const std::string& name, const std::string& identity) const;

  std::filesystem::path folder_;
};

}  // namespace marey::detail
