#include "scheduler/proof/task_check.hpp"

#include <fmt/format.h>

#include <bit>

#include "scheduler/proof/trial.hpp"

namespace marey::detail {

using Outcome = CheckResult::Outcome;

TaskCheck::TaskCheck(const Machine& machine, const Work& work, const Storage& storage, Step::Call call,
                     const Launches& launches)
    : machine_(machine),
      work_(work),
      storage_(storage),
      call_(call),
      task_(work.graph.tasks[call.task]),
      launches_(launches),
      device_(*machine.at(call.part.site).opencl),
      is_due_(task_.on_host && !task_.agreements.empty() && !launches.kernels.empty() &&
              std::ranges::all_of(task_.outputs(),
                                  [&](int output) { return bool(work.graph.values[output].numbers); })) {
  if (!is_due() || !machine.options.falls_back) return;
  if (const auto difference = device_.verdicts().rejection(launches.kernels)) throw rejected(*difference);
}

bool TaskCheck::is_due() {
  is_due_ = is_due_ && device_.verdicts().needs_check(launches_.kernels);
  return is_due_;
}

UnfitTask TaskCheck::rejected(const std::string& difference) const {
  std::set<std::string> names;
  for (const KernelId& kernel : launches_.kernels) names.insert(kernel.name);
  return {fmt::format("{} computes '{}' wrongly: {}", device_.info().name, task_.name, difference), &device_,
          call_.task, std::move(names)};
}

/// No agreement is declared for the pattern, so it speaks against a kernel only if that does not write at
/// all.
CheckResult TaskCheck::with_test_pattern(Trial& trial, CheckResult result) const {
  const int seed = static_cast<int>(frames_);

  // Rounding can decide most of a frame, such as the depths of a black background.
  if (result.outcome == Outcome::failed && !result.is_certain) {
    if (trial.run_on_pattern(seed).outcome == Outcome::passed) result.outcome = Outcome::doubt;
    return result;
  }

  // Footage in which nothing moves would keep a mask's kernels under check for ever. Where there is state,
  // the first frame is often blank, and a second one follows.
  const bool is_unproven =
      result.outcome == Outcome::blank || (result.outcome == Outcome::passed && !result.idle.empty());
  const bool has_state = std::ranges::any_of(work_.graph.values,
                                             [](const auto& value) { return value.origin == Origin::state; });
  if (!is_unproven || !std::has_single_bit(frames_) || (frames_ == 1 && has_state)) return result;
  CheckResult on_pattern = trial.run_on_pattern(seed);
  return on_pattern.outcome == Outcome::passed || (on_pattern.is_certain && !on_pattern.idle.empty())
             ? on_pattern
             : result;
}

void TaskCheck::run(const cl::CommandQueue& queue, std::int64_t frame, const std::function<void()>& launch) {
  Trial trial(machine_, work_, storage_, call_, launches_, queue, frame);
  CheckResult result = trial.run(launch);
  const bool differs = result.outcome == Outcome::doubt || result.outcome == Outcome::failed;
  if (differs && machine_.options.falls_back) trial.overwrite_outputs();
  ++frames_;
  if (launches_.are_built_in) result = with_test_pattern(trial, std::move(result));

  const bool is_lasting = machine_.options.falls_back && launches_.are_built_in;
  if (device_.verdicts().add(task_.name, launches_.kernels, result, is_lasting))
    throw rejected(result.difference);
}

}  // namespace marey::detail
