#include "scheduler/opencl/verdicts.hpp"

#include <fmt/format.h>

namespace marey::detail {
namespace {

/// The first pass proves a kernel, so that a job of one frame is checked only once. Further frames are
/// checked too, up to these limits, since they take other paths through it. Results of a few numbers have no
/// limit of time.
constexpr int wanted_passes = 8;
constexpr double max_extra_checking_us = 60e3;

/// Rounding tips a decision now and then, but not in so many frames running.
constexpr std::size_t max_doubts = 4;
constexpr int passes_after_a_doubt = 3;

/// The version is that of the method too: a stricter check needs new verdicts.
std::string identity_of(const char* verdict, const KernelSet& kernels) {
  std::string identity = fmt::format("version 1\n{}", verdict);
  for (const KernelId& kernel : kernels) identity += fmt::format("\n{:016x} {}", kernel.binary, kernel.name);
  return identity;
}

}  // namespace

bool Verdicts::is_proven(const KernelId& kernel) {
  const auto [entry, is_new] = proven_.try_emplace(kernel, false);
  if (is_new && reads_files_)
    entry->second = !files_.load_text(kernel.program, identity_of("proven", {kernel})).empty();
  return entry->second;
}

void Verdicts::set_proven(const KernelId& kernel, bool is_proven) {
  if (!is_proven) {
    files_.erase(kernel.program, identity_of("proven", {kernel}));
  } else if (!proven_[kernel]) {
    files_.store_text(kernel.program, identity_of("proven", {kernel}),
                      kernel.name + " agrees with the host\n");
  }
  proven_[kernel] = is_proven;
}

bool Verdicts::are_proven(const KernelSet& kernels) {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(kernels, [&](const KernelId& kernel) { return is_proven(kernel); });
}

bool Verdicts::needs_check(const KernelSet& kernels) {
  if (!are_proven(kernels)) return true;
  const std::lock_guard lock(mutex_);
  const auto found = histories_.find(kernels);
  if (found == histories_.end()) return !reads_files_;
  const History& history = found->second;
  return history.is_rejected || (history.passes < wanted_passes && history.total_us < max_extra_checking_us);
}

std::optional<std::string> Verdicts::rejection(const KernelSet& kernels) {
  const std::lock_guard lock(mutex_);
  if (const auto found = histories_.find(kernels); found != histories_.end() && found->second.is_rejected)
    return found->second.difference;
  const std::string stored =
      reads_files_ ? files_.load_text(kernels.begin()->program, identity_of("rejected", kernels)) : "";
  return stored.empty() ? std::nullopt : std::optional(stored);
}

bool Verdicts::add(const std::string& task, const KernelSet& kernels, const CheckResult& check,
                   bool is_lasting) {
  using Outcome = CheckResult::Outcome;
  const std::lock_guard lock(mutex_);
  History& history = histories_[kernels];
  if (history.frames++ == 0) history.task = task;
  if (!check.has_few_numbers) history.total_us += check.total_us;
  if (check.outcome == Outcome::blank) return false;
  if (history.host_us == 0 || check.host_us < history.host_us) history.host_us = check.host_us;
  if (history.device_us == 0 || check.device_us < history.device_us) history.device_us = check.device_us;

  if (check.outcome == Outcome::passed) {
    history.doubts.clear();
    if (++history.passes < (history.was_doubted ? passes_after_a_doubt : 1) || history.is_rejected)
      return false;
    for (const KernelId& kernel : kernels) {
      if (!check.idle.contains(kernel)) set_proven(kernel, true);
    }
    files_.erase(kernels.begin()->program, identity_of("rejected", kernels));
    return false;
  }

  for (const KernelId& kernel : kernels) set_proven(kernel, false);
  history.passes = 0;
  history.was_doubted = true;
  history.difference = check.difference;
  history.doubts.insert(check.data);
  if (check.outcome == Outcome::doubt && history.doubts.size() < max_doubts) return false;
  if (is_lasting) {
    history.is_rejected = true;
    files_.store_text(kernels.begin()->program, identity_of("rejected", kernels), check.difference);
  }
  return true;
}

void Verdicts::start_afresh() {
  const std::lock_guard lock(mutex_);
  reads_files_ = false;
  proven_.clear();
  histories_.clear();
}

std::map<KernelSet, Verdicts::History> Verdicts::histories() {
  const std::lock_guard lock(mutex_);
  for (auto& [kernels, history] : histories_)
    history.is_proven =
        std::ranges::all_of(kernels, [&](const KernelId& kernel) { return is_proven(kernel); });
  return histories_;
}

}  // namespace marey::detail
