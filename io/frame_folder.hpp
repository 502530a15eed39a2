#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>

#include "io/outputs.hpp"
#include "marey/views.hpp"

namespace marey::io {

/// The hidden file in a folder of numbered files that says which of them Marey wrote. No others are ever
/// removed or replaced.
inline constexpr auto frame_record_name = ".marey-frames.json";

/// Among frames of JSON, where other programs take every such file for a frame.
inline constexpr auto plain_frame_record_name = ".marey-frames";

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

/// Under whichever of its names it has there.
Path frame_record_in(const Path& folder);

/// Empty if the folder has no readable record.
std::optional<FrameRecord> read_frame_record(const Path& folder);

/// What a run writes into a folder of numbered files.
struct FrameFolderPlan {
  std::string kind = "frames";  ///< The kind of results. Replacing those of another kind needs `overwrites`.
  std::vector<std::string> endings{".png"};

  /// The requested frames. Removing an earlier run's frames outside them needs `overwrites`.
  std::int64_t begin = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();

  bool overwrites = false;   ///< The user gave --overwrite.
  bool only_clears = false;  ///< This run writes no such files, and only removes an earlier run's stale ones.
};

/// A folder with one run's numbered files: 000000.png, 000001.png and so on. Publishing removes the earlier
/// files that Marey recorded writing. If other files are in the way, the constructor throws.
class FrameFolderOutput : public Output {
 public:
  explicit FrameFolderOutput(const Path& path, FrameFolderPlan plan = {});

  void write(std::int64_t frame, const std::string& ending, std::string_view bytes);
  void write(std::int64_t frame, ImageView<const std::uint8_t> image);
  void close() override;
  void publish() override;

 private:
  /// Finds the earlier run's files, and throws if any must stay.
  void check_folder();
  [[nodiscard]] Error in_the_way(const std::vector<Path>& files) const;

  FrameFolderPlan plan_;
  FrameRecord written_;
  FrameRecord earlier_;  ///< Only the files that are still as they were written.
  std::set<std::pair<Path, std::filesystem::file_time_type>> verified_;  ///< So that each is read once.
  bool failed_ = false;
};

/// The numbered files in a folder that a run with this plan would remove, replace or be mixed with.
std::vector<Path> numbered_files_in(const Path& folder, const FrameFolderPlan& plan);

}  // namespace marey::io
