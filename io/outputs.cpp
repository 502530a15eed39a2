#include "io/outputs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace marey::io {

namespace fs = std::filesystem;

Output::Output(const Path& path) : path_(path), target_(path), draft_(path) {
  std::error_code error;
  if (fs::is_other(path, error)) return;  // A pipe or /dev/null is written to, never replaced.
  target_ = fs::weakly_canonical(fs::absolute(path), error);
  if (!target_.has_filename()) target_ = target_.parent_path();
  if (!error) fs::create_directories(target_.parent_path(), error);
  if (error) throw file_error(path, "cannot create its folder: " + error.message());

  // An existing folder holds its own draft, since its parent may be read-only or on another file system.
  const bool is_folder = fs::is_directory(target_, error);
  if (is_folder) remove_dead_drafts(target_.parent_path());
  drafts_ = DraftFolder::open(is_folder ? target_ : target_.parent_path());
  draft_ = drafts_->new_draft();

  // Create the draft with the old file's permissions, so that private data is never readable by others.
  if (struct stat old{}; stat(target_.c_str(), &old) == 0 && S_ISREG(old.st_mode))
    ::close(open(draft_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC,
                 (old.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR));
}

Output::~Output() { remove_draft(); }

void Output::remove_draft() {
  std::error_code ignored;
  if (drafts_) fs::remove_all(draft_, ignored);
  drafts_.reset();
}

void Output::publish() {
  if (drafts_) replace_file(draft_, target_);
  drafts_.reset();
}

void Output::require_not_folder() const {
  if (fs::is_directory(target_)) throw file_error(path_, "this is a folder, but a file is to be written");
}

Error Output::write_error() const {
  return file_error(path_, fmt::format("cannot write: {}", std::strerror(errno)));
}

TextOutput::TextOutput(const Path& path, std::string_view first_text) : Output(path) {
  require_not_folder();
  file_.open(draft(), std::ios::binary);
  write(first_text);
}

void TextOutput::write(std::string_view text) {
  if (!file_.write(text.data(), std::ssize(text))) throw write_error();
}

void TextOutput::close() {
  if (file_.is_open()) file_.close();
  if (!file_) throw write_error();
}

void write_file(const Path& path, std::string_view bytes) {
  TextOutput file(path, bytes);
  file.close();
  file.publish();
}

void replace_file(const Path& draft, const Path& target) {
  if (struct stat old{}; stat(target.c_str(), &old) == 0) {
    // Errors are ignored: only root may keep another user's ownership, and some file systems have no modes.
    std::ignore = chown(draft.c_str(), geteuid() == 0 ? old.st_uid : static_cast<uid_t>(-1), old.st_gid);
    chmod(draft.c_str(), old.st_mode & ALLPERMS);
  }
  std::error_code error;
  fs::rename(draft, target, error);
  if (error) throw file_error(target, "cannot write: " + error.message());
}

void OutdatedTable::publish() {
  std::string start(header_.size(), ' ');
  if (fs::is_regular_file(path()))
    std::ifstream(path(), std::ios::binary).read(start.data(), std::ssize(start));
  if (start == header_) fs::remove(path());
}

}  // namespace marey::io
