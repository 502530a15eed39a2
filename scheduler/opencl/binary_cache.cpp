#include "scheduler/opencl/binary_cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <random>

namespace marey::detail {
namespace {

namespace fs = std::filesystem;

/// 64-bit FNV-1a, which unlike std::hash is the same in every build.
template <class Bytes>
std::uint64_t digest(const Bytes& bytes, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const auto byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace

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
  return folder_ / fmt::format("{}-{:016x}.bin", fs::path(name).stem().string(), digest(identity));
}

BinaryCache::Binary BinaryCache::load(const std::string& name, const std::string& identity) const {
  if (folder_.empty()) return {};
  std::ifstream file(entry(name, identity), std::ios::binary);
  std::uint64_t checksum = 0;
  if (!file.read(reinterpret_cast<char*>(&checksum), sizeof checksum)) return {};
  Binary binary(std::istreambuf_iterator<char>(file), {});
  // Drivers crash on damaged binaries, so none may reach one.
  return digest(binary, digest(identity)) == checksum ? binary : Binary{};
}

void BinaryCache::store(const std::string& name, const std::string& identity, const Binary& binary) const {
  if (folder_.empty() || binary.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);

  // Write, then rename: another process may be reading or writing this entry right now.
  const fs::path target = entry(name, identity);
  const fs::path draft = fmt::format("{}.{:08x}", target.string(), std::random_device{}());
  const std::uint64_t checksum = digest(binary, digest(identity));
  std::ofstream file(draft, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  file.write(reinterpret_cast<const char*>(binary.data()), std::ssize(binary));
  file.close();
  if (file) fs::rename(draft, target, ignored);
  fs::remove(draft, ignored);
}

}  // namespace marey::detail
