#pragma once

#include <limits>
#include <set>

#include "io/frame_record.hpp"
#include "io/outputs.hpp"
#include "marey/views.hpp"

namespace marey::io {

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
