// The hidden file in a folder of numbered files that says which of them Marey wrote. No others are ever
// removed or replaced.
#pragma once

#include <map>
#include <optional>

#include "io/files.hpp"

namespace marey::io {

inline constexpr auto frame_record_name = ".marey-frames.json";

/// The first half of MurmurHash3's 128 bits, which takes less time than writing the bytes does.
std::uint64_t checksum_of(std::string_view bytes);

/// A size and checksum, to tell a file that Marey wrote from another of the same name.
struct FileStamp {
  std::uintmax_t bytes = 0;
  std::uint64_t checksum = 0;

  static FileStamp of(std::string_view contents) { return {contents.size(), checksum_of(contents)}; }

  [[nodiscard]] bool fits(const Path& file) const;
};

struct FrameRecord {
  std::string kind;  ///< The kind of results, such as "flow".
  std::multimap<std::string, FileStamp> files;

  /// Whether the file is recorded, and unchanged since it was written.
  [[nodiscard]] bool has_unchanged(const Path& file) const;
};

/// Empty if the folder has no readable record.
std::optional<FrameRecord> read_frame_record(const Path& folder);
void write_frame_record(const Path& folder, const FrameRecord& record);

}  // namespace marey::io
