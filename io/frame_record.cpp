#include "io/frame_record.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>
#include <libavutil/murmur3.h>
}

#include <fstream>
#include <nlohmann/json.hpp>

#include "io/outputs.hpp"

namespace marey::io {
namespace {

constexpr int frame_record_version = 1;

}  // namespace

std::uint64_t checksum_of(std::string_view bytes) {
  const std::unique_ptr<AVMurMur3, decltype(&av_free)> hash(av_murmur3_alloc(), av_free);
  std::array<std::uint8_t, 16> digest{};
  av_murmur3_init_seeded(hash.get(), 0);
  av_murmur3_update(hash.get(), reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  av_murmur3_final(hash.get(), digest.data());
  return AV_RL64(digest.data());
}

bool FileStamp::fits(const Path& file) const {
  std::error_code ignored;
  if (!is_regular_file(symlink_status(file, ignored)) || file_size(file, ignored) != bytes) return false;
  return bytes == 0 || checksum_of(MappedFile(file, bytes).bytes()) == checksum;
}

bool FrameRecord::has_unchanged(const Path& file) const {
  const auto [first, last] = files.equal_range(file.filename());
  return std::any_of(first, last, [&](const auto& entry) { return entry.second.fits(file); });
}

std::optional<FrameRecord> read_frame_record(const Path& folder) {
  const Path path = folder / frame_record_name;
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const auto json = nlohmann::json::parse(std::ifstream(path));
    if (json.at("version") != frame_record_version) return std::nullopt;
    FrameRecord record{json.at("kind").get<std::string>()};
    for (const auto& file : json.at("files")) {
      if (!file.at(1).is_number_integer() || !file.at(2).is_number_integer()) return std::nullopt;
      record.files.emplace(file.at(0).get<std::string>(),
                           FileStamp{file.at(1).get<std::uintmax_t>(), file.at(2).get<std::uint64_t>()});
    }
    return record;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void write_frame_record(const Path& folder, const FrameRecord& record) {
  nlohmann::json files = nlohmann::json::array();
  for (const auto& [name, stamp] : record.files) files.push_back({name, stamp.bytes, stamp.checksum});
  const nlohmann::json json{
      {"version", frame_record_version}, {"kind", record.kind}, {"files", std::move(files)}};
  write_file(folder / frame_record_name, json.dump() + "\n");
}

}  // namespace marey::io
