#include "io/drafts.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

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

}  // namespace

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

}  // namespace marey::io
