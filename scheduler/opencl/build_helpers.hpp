// Drivers compile one program at a time in each process, however many threads ask. So further processes share
// a first run's builds, and hand over their binaries through the cache.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "marey/devices.hpp"
#include "marey/operation.hpp"

namespace marey::detail {

inline constexpr auto build_helper_option = "--build-kernels";

/// Names a program that calls `run_build_helper` when its one argument is `build_helper_option`.
void offer_build_helper(std::filesystem::path program);

/// Builds what its standard input lists. Returns the exit status.
int run_build_helper();

/// They are ended with this. One that fails does no harm, since the caller builds whatever is still missing.
class BuildHelpers {
 public:
  /// Starts none unless a helper has been offered. `programs` are built-in ones.
  BuildHelpers(const DeviceInfo& device, const std::filesystem::path& cache,
               const std::vector<Program>& programs, int count);
  ~BuildHelpers();
  BuildHelpers(const BuildHelpers&) = delete;
  BuildHelpers& operator=(const BuildHelpers&) = delete;

  [[nodiscard]] bool empty() const { return children_.empty(); }

 private:
  void start(const std::string& request);

  std::vector<pid_t> children_;
};

}  // namespace marey::detail
