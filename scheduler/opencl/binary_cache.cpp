#include "scheduler/opencl/binary_cache.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <random>

namespace marey::detail {
namespace {

namespace fs = std::filesystem;

std::uint64_t checksum_of(const BinaryCache::Binary& binary, const std::string& identity) {
  return digest({reinterpret_cast<const char*>(binary.data()), binary.size()}, digest(identity));
}

}  // namespace

std::uint64_t digest(std::string_view bytes, std::uint64_t hash) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

fs::path cache_folder(const fs::path& chosen, const char* kind) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (!chosen.empty()) return chosen / kind;
  if (const auto base = variable("XDG_CACHE_HOME"); base.is_absolute()) return base / "marey" / kind;
  if (const auto home = variable("HOME"); home.is_absolute()) return home / ".cache/marey" / kind;
  return {};
}

fs::path BinaryCache::entry(const std::string& name, const std::string& identity) const {
  return folder_ / fmt::format("{}-{:016x}{}", fs::path(name).stem().string(), digest(identity), ending_);
}

BinaryCache::Binary BinaryCache::load(const std::string& name, const std::string& identity) const {
  if (folder_.empty()) return {};
  std::ifstream file(entry(name, identity), std::ios::binary);
  std::uint64_t checksum = 0;
  if (!file.read(reinterpret_cast<char*>(&checksum), sizeof checksum)) return {};
  Binary binary(std::istreambuf_iterator<char>(file), {});
  // Drivers crash on damaged binaries, so none may reach one.
  return checksum_of(binary, identity) == checksum ? binary : Binary{};
}

bool BinaryCache::contains(const std::string& name, const std::string& identity) const {
  std::error_code ignored;
  return !folder_.empty() && fs::exists(entry(name, identity), ignored);
}

void BinaryCache::store(const std::string& name, const std::string& identity, const Binary& binary) const {
  if (folder_.empty() || binary.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);

  // Write, then rename: another process may be reading or writing this entry right now.
  const fs::path target = entry(name, identity);
  const fs::path draft = fmt::format("{}.{:08x}", target.string(), std::random_device{}());
  const std::uint64_t checksum = checksum_of(binary, identity);
  std::ofstream file(draft, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  file.write(reinterpret_cast<const char*>(binary.data()), std::ssize(binary));
  file.close();
  if (file) fs::rename(draft, target, ignored);
  fs::remove(draft, ignored);
}

void BinaryCache::erase(const std::string& name, const std::string& identity) const {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove(entry(name, identity), ignored);
}

}  // namespace marey::detail
