#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>

namespace marey::detail {

/// Lets one process at a time build a program, so that the others find it in the cache. PoCL's own cache also
/// fails builds of one source that run at once.
///
/// A build may go ahead without the lock: if the cache cannot be written, or once `patience` has run out,
/// since the holder may have been suspended.
class BuildLock {
 public:
  /// `file` is shared by all programs, and `program` is a digest of this one.
  BuildLock(const std::filesystem::path& file, std::uint64_t program,
            std::chrono::milliseconds patience = std::chrono::seconds(30));
  ~BuildLock();
  BuildLock(const BuildLock&) = delete;
  BuildLock& operator=(const BuildLock&) = delete;

  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  int descriptor_ = -1;
  std::uint64_t program_;
  bool is_held_ = false;
};

}  // namespace marey::detail
