#include "io/outputs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <random>

namespace marey::io {
namespace {

// A run's drafts are .marey-OWNER-N.part, and its lock is .marey-OWNER.lock.
constexpr std::string_view draft_prefix = ".marey-";

Path lock_path(const Path& folder, const std::string& owner) {
  return folder / fmt::format("{}{}.lock", draft_prefix, owner);
}

/// Empty unless the file is a draft or a lock.
std::string owner_of(const Path& file) {
  const std::string stem = file.stem();
  if (!stem.starts_with(draft_prefix) || (file.extension() != ".part" && file.extension() != ".lock"))
    return "";
  if (stem.find_first_not_of("0123456789abcdef-", draft_prefix.size()) != std::string::npos) return "";
  return stem.substr(draft_prefix.size(), stem.find('-', draft_prefix.size()) - draft_prefix.size());
}

/// Removes the drafts in a folder whose runs have ended.
void remove_dead_drafts(const Path& folder) {
  std::error_code ignored;
  std::map<std::string, std::vector<Path>> files_by_owner;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (const std::string owner = owner_of(entry); !owner.empty()) files_by_owner[owner].push_back(entry);
  }
  for (const auto& [owner, files] : files_by_owner) {
    const int lock = open(lock_path(folder, owner).c_str(), O_RDWR | O_CLOEXEC);
    const bool is_dead = lock < 0 ? errno == ENOENT : flock(lock, LOCK_EX | LOCK_NB) == 0;
    for (const Path& file : files) {
      if (is_dead) std::filesystem::remove_all(file, ignored);
    }
    if (lock >= 0) close(lock);
  }
}

}  // namespace

/// This process's drafts in one folder. It holds a lock file there, by which other runs tell that they are in
/// use. The system frees the lock however the process ends.
class DraftFolder {
 public:
  /// The instance that all outputs in the folder share. The first call removes drafts left by dead runs.
  static std::shared_ptr<DraftFolder> open(const Path& folder);

  explicit DraftFolder(Path folder);
  ~DraftFolder();
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;

  /// An unused path for a draft.
  Path new_draft();

 private:
  Path folder_;
  std::string owner_;
  int lock_ = -1;
  std::atomic<int> count_ = 0;
};

std::shared_ptr<DraftFolder> DraftFolder::open(const Path& folder) {
  static std::mutex mutex;
  static std::map<Path, std::weak_ptr<DraftFolder>> known;
  const std::lock_guard lock(mutex);
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  if (auto drafts = known[folder].lock()) return drafts;
  remove_dead_drafts(folder);
  auto drafts = std::make_shared<DraftFolder>(folder);
  known[folder] = drafts;
  return drafts;
}

DraftFolder::DraftFolder(Path folder) : folder_(std::move(folder)) {
  // Retry if the file was unlinked: before it is locked, another run may remove it as a dead run's.
  for (struct stat status{}; status.st_nlink == 0; fstat(lock_, &status)) {
    if (lock_ >= 0) close(lock_);
    std::random_device random;
    owner_ = fmt::format("{:08x}{:08x}", random(), random());
    lock_ = ::open(lock_path(folder_, owner_).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (lock_ < 0) return;  // The error is reported when the draft is written.
    flock(lock_, LOCK_EX);
  }
}

DraftFolder::~DraftFolder() {
  if (lock_ < 0) return;
  unlink(lock_path(folder_, owner_).c_str());
  close(lock_);
}

Path DraftFolder::new_draft() {
  return folder_ / fmt::format("{}{}-{}.part", draft_prefix, owner_, count_++);
}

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

void Output::close_and_publish() {
  close();
  publish();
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
  file_.write(text.data(), std::ssize(text));
  require_sound();
}

void TextOutput::require_sound() {
  if (!file_ && !failure_) failure_ = write_error();
  if (failure_) throw Error(*failure_);
}

void TextOutput::close() {
  if (file_.is_open()) file_.close();
  require_sound();
}

void write_file(const Path& path, std::string_view bytes) { TextOutput(path, bytes).close_and_publish(); }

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
