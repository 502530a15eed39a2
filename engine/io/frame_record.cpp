#include "engine/io/frame_record.hpp"

extern "C" {
#include <libavutil/crc.h>
}

#include <sys/stat.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/io/outputs.hpp"

namespace marey {
namespace {

constexpr int frame_record_version = 1;

std::int64_t time_ns_of(const struct stat& status) {
  return static_cast<std::int64_t>(std::uint64_t{1'000'000'000} * status.st_mtim.tv_sec +
                                   status.st_mtim.tv_nsec);
}

}  // namespace

std::uint32_t crc_of(std::string_view bytes) {
  return ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), UINT32_MAX,
                 reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

FileStamp FileStamp::of(const Path& file, std::string_view contents) {
  struct stat status {};
  stat(file.c_str(), &status);
  return {contents.size(), crc_of(contents), time_ns_of(status)};
}

bool FileStamp::fits(const Path& file) const {
  struct stat status {};
  if (lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || !std::cmp_equal(status.st_size, bytes))
    return false;
  return time_ns_of(status) == time_ns || bytes == 0 || crc_of(MappedFile(file, bytes).bytes()) == crc;
}

bool FrameRecord::vouches_for(const Path& file) const {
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
      if (!file.at(1).is_number_integer() || !file.at(2).is_number_integer() ||
          !file.at(3).is_number_integer())
        return std::nullopt;
      record.files.emplace(file.at(0).get<std::string>(),
                           FileStamp{file.at(1).get<std::uintmax_t>(), file.at(2).get<std::uint32_t>(),
                                     file.at(3).get<std::int64_t>()});
    }
    return record;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void write_frame_record(const Path& folder, const FrameRecord& record) {
  nlohmann::json files = nlohmann::json::array();
  for (const auto& [name, stamp] : record.files)
    files.push_back({name, stamp.bytes, stamp.crc, stamp.time_ns});
  const nlohmann::json json{
      {"version", frame_record_version}, {"kind", record.kind}, {"files", std::move(files)}};
  write_file(folder / frame_record_name, json.dump() + "\n");
}

}  // namespace marey
