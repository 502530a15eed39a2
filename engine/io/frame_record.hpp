// The hidden file in a folder of numbered files that says which of them Marey wrote. No others are ever
// removed or replaced.
#pragma once

#include <map>
#include <optional>

#include "engine/io/files.hpp"

namespace marey {

inline constexpr auto frame_record_name = ".marey-frames.json";

/// CRC-32, as in zip files.
std::uint32_t crc_of(std::string_view bytes);

/// What tells a file that Marey wrote from another of the same name.
struct FileStamp {
  std::uintmax_t bytes = 0;
  std::uint32_t crc = 0;
  std::int64_t time_ns = 0;  ///< While this stands, the file need not be read. A copy has another.

  /// Of a file that has just been written with `contents`.
  static FileStamp of(const Path& file, std::string_view contents);

  [[nodiscard]] bool fits(const Path& file) const;
};

struct FrameRecord {
  std::string kind;  ///< Of results, such as "flow".
  std::multimap<std::string, FileStamp> files;

  /// Whether this is one of the files, as it was written.
  [[nodiscard]] bool vouches_for(const Path& file) const;
};

/// Nothing if the folder has none that can be read.
std::optional<FrameRecord> read_frame_record(const Path& folder);
void write_frame_record(const Path& folder, const FrameRecord& record);

}  // namespace marey
