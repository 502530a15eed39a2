#include "scheduler/opencl/build_lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

namespace marey::detail {
namespace {

/// Each program has one byte of the file. A lock may lie past a file's end, so the file stays empty.
bool set_lock(int descriptor, std::uint64_t program, short type) {
  struct flock byte {};
  byte.l_type = type;
  byte.l_whence = SEEK_SET;
  byte.l_start = static_cast<off_t>(program % (1U << 30));
  byte.l_len = 1;
  return fcntl(descriptor, F_OFD_SETLK, &byte) == 0;
}

}  // namespace

BuildLock::BuildLock(const std::filesystem::path& file, std::uint64_t program,
                     std::chrono::milliseconds patience)
    : program_(program) {
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  descriptor_ = open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) return;

  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!set_lock(descriptor_, program_, F_WRLCK)) {
    const bool is_taken = errno == EAGAIN || errno == EACCES;
    if (!is_taken || std::chrono::steady_clock::now() >= deadline) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  is_held_ = true;
}

BuildLock::~BuildLock() {
  // Closing alone would leave the lock to a child that was forked meanwhile.
  if (is_held_) set_lock(descriptor_, program_, F_UNLCK);
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace marey::detail
