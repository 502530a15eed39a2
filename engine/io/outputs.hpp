// Output files are written under a hidden name and take their own only when they are complete, so a run
// that fails leaves earlier output as it was.
#pragma once

#include <fstream>
#include <set>

#include "engine/io/files.hpp"
#include "marey/views.hpp"

namespace marey {

class Output {
 public:
  /// Creates the parent folders.
  explicit Output(const Path& path);
  virtual ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// Writes out all that is left. Throws if any of it did not reach the disk.
  virtual void close() = 0;

  /// After `close`: replaces what had this name.
  virtual void publish();

  [[nodiscard]] const Path& path() const { return path_; }

 protected:
  [[nodiscard]] const Path& draft() const { return draft_; }
  [[nodiscard]] const Path& target() const { return target_; }

  void require_not_folder() const;

  /// From `errno`.
  [[nodiscard]] Error write_error() const;

 private:
  Path path_;
  Path target_;  ///< With links followed.
  Path draft_;
};

class TextOutput : public Output {
 public:
  explicit TextOutput(const Path& path, std::string_view first_text = "");

  void write(std::string_view text);
  std::ostream& stream() { return file_; }
  void close() override;

 private:
  std::ofstream file_;
};

/// All of it or nothing.
void write_file(const Path& path, std::string_view bytes);

/// Those that a run left in a folder when it was killed.
void remove_drafts(const Path& folder);

/// A folder of files such as 000000.png, 000001.png and so on. Publishing removes an earlier run's files of
/// the kinds that were written, and leaves all others.
class FrameFolderOutput : public Output {
 public:
  explicit FrameFolderOutput(const Path& path);
  void write(std::int64_t frame, const std::string& ending, std::string_view bytes);
  void write(std::int64_t frame, ImageView<const std::uint8_t> image);
  void close() override;
  void publish() override;

 private:
  std::set<Path> endings_;
  bool failed_ = false;
};

}  // namespace marey
