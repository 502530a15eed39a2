// What is known of a device's kernels: which have agreed with their host bodies, and which have not.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "scheduler/opencl/binary_cache.hpp"

namespace marey::detail {

struct KernelId {
  std::string program;
  std::string name;
  std::uint64_t binary = 0;  ///< A digest of all that its binary depends on, the driver included.
  friend auto operator<=>(const KernelId&, const KernelId&) = default;
};

/// The kernels of one task. They are judged together, since only the task's outputs can be compared.
using KernelSet = std::set<KernelId>;

/// What one frame has shown of a task's kernels.
struct CheckResult {
  enum class Outcome {
    blank,  ///< The bodies agree, but on data that proves nothing.
    passed,
    doubt,  ///< They differ, by no more than a decision that rounding has tipped might explain.
    failed,
  };
  Outcome outcome = Outcome::blank;
  std::string difference{};      ///< Of a doubt or a failure.
  std::uint64_t data = 0;        ///< Of those too: a digest of the inputs and of the host's result.
  bool is_certain = false;       ///< Of a failure: a kernel wrote nothing, which no rounding explains.
  bool has_few_numbers = false;  ///< Such a result may be right by chance.
  KernelSet idle{};              ///< The kernels that wrote nothing, and so have not shown that they run.
  double host_us = 0, device_us = 0, total_us = 0;
};

/// Any thread may call it.
class Verdicts {
 public:
  /// A task's checks so far.
  struct History {
    std::string task;
    int frames = 0;
    int passes = 0;                  ///< Since the last doubt.
    std::set<std::uint64_t> doubts;  ///< Since the last pass, and on different data.
    bool was_doubted = false;
    double total_us = 0;
    std::string difference;  ///< The latest.
    bool is_rejected = false;
    bool is_proven = false;
    double host_us = 0, device_us = 0;  ///< The least of any frame that was not blank.
  };

  explicit Verdicts(std::filesystem::path folder) : files_(std::move(folder), ".verdict") {}

  [[nodiscard]] bool are_proven(const KernelSet& kernels);
  [[nodiscard]] bool needs_check(const KernelSet& kernels);

  /// How the kernels differed from their host body, if they were rejected now or in an earlier run.
  [[nodiscard]] std::optional<std::string> rejection(const KernelSet& kernels);

  /// Returns whether the kernels are rejected. A rejection is stored only if `is_lasting`, since the fault
  /// may lie in a host body that its author is about to mend.
  bool add(const std::string& task, const KernelSet& kernels, const CheckResult& check, bool is_lasting);

  /// From now on the verdicts of earlier runs do not count, and new ones replace them.
  void start_afresh();

  [[nodiscard]] std::map<KernelSet, History> histories();

 private:
  bool is_proven(const KernelId& kernel);
  void set_proven(const KernelId& kernel, bool is_proven);

  BinaryCache files_;
  std::mutex mutex_;
  bool reads_files_ = true;
  std::map<KernelId, bool> proven_;
  std::map<KernelSet, History> histories_;
};

}  // namespace marey::detail
