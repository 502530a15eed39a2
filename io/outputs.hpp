// Output files are written as drafts, under a hidden name, and take their own only when they are complete, so
// a run that fails leaves earlier output as it was.
#pragma once

#include <fstream>
#include <memory>

#include "io/files.hpp"

namespace marey::io {

class DraftFolder;

class Output {
 public:
  /// Creates the parent folders.
  explicit Output(const Path& path);
  virtual ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// Writes out all that is left. Throws if any of it did not reach the disk.
  virtual void close() = 0;

  /// Renames the draft to its final name, replacing any earlier file. Call it after `close`.
  virtual void publish();

  void close_and_publish();

  [[nodiscard]] const Path& path() const { return path_; }

 protected:
  [[nodiscard]] const Path& draft() const { return draft_; }
  [[nodiscard]] const Path& target() const { return target_; }

  void require_not_folder() const;
  void remove_draft();

  /// From `errno`.
  [[nodiscard]] Error write_error() const;

 private:
  Path path_;
  Path target_;  ///< With links followed.
  Path draft_;
  std::shared_ptr<DraftFolder> drafts_;
};

class TextOutput : public Output {
 public:
  explicit TextOutput(const Path& path, std::string_view first_text = "");

  void write(std::string_view text);
  std::ostream& stream() { return file_; }
  void close() override;

 private:
  void require_sound();

  std::ofstream file_;
  std::optional<Error> failure_;  ///< The first, since `errno` belongs to the thread that met it.
};

/// Writes a file atomically.
void write_file(const Path& path, std::string_view bytes);

/// Renames a draft, and gives it the mode and the group of the file that it replaces.
void replace_file(const Path& draft, const Path& target);

/// A table that an earlier run may have written, and this run does not. Publishing removes the file if it
/// begins with `header`.
class OutdatedTable : public Output {
 public:
  OutdatedTable(const Path& path, std::string header) : Output(path), header_(std::move(header)) {}

  void close() override {}
  void publish() override;

 private:
  std::string header_;
};

}  // namespace marey::io
