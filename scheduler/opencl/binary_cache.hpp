#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace marey::detail {

/// The folder for one kind of cached file, under `chosen` or else the user's cache. Empty if there is none.
std::filesystem::path cache_folder(const std::filesystem::path& chosen, const char* kind);

/// 64-bit FNV-1a, which unlike std::hash is the same in every build.
std::uint64_t digest(std::string_view bytes, std::uint64_t hash = 0xcbf29ce484222325);

/// Program binaries on disk, or what is known of programs and devices. The cache is optional, so nothing here
/// throws: a damaged entry is a miss, and a folder that cannot be written stays empty.
class BinaryCache {
 public:
  using Binary = std::vector<unsigned char>;

  explicit BinaryCache(std::filesystem::path folder, const char* ending = ".bin")
      : folder_(std::move(folder)), ending_(ending) {}

  /// `identity` is all that the binary depends on. Returns nothing on a miss.
  [[nodiscard]] Binary load(const std::string& name, const std::string& identity) const;
  [[nodiscard]] bool contains(const std::string& name, const std::string& identity) const;
  void store(const std::string& name, const std::string& identity, const Binary& binary) const;
  void erase(const std::string& name, const std::string& identity) const;

  [[nodiscard]] std::string load_text(const std::string& name, const std::string& identity) const {
    const Binary bytes = load(name, identity);
    return {bytes.begin(), bytes.end()};
  }
  void store_text(const std::string& name, const std::string& identity, const std::string& text) const {
    store(name, identity, {text.begin(), text.end()});
  }

 private:
  [[nodiscard]] std::filesystem::path entry(const std::string& name, const std::string& identity) const;

  std::filesystem::path folder_;
  const char* ending_;
};

}  // namespace marey::detail
