#include "scheduler/runtime/supervisor.hpp"

#include <fmt/format.h>

#include "scheduler/recording.hpp"
#include "scheduler/runtime/kernel_check.hpp"

namespace marey::detail {

Supervisor::Supervisor(const std::shared_ptr<Machine>& machine, Work work)
    : machine_(Machine::for_work(machine, work)),
      work_(std::move(work)),
      timings_(*machine_, work_),
      callers_queue_(*machine_, work_),
      journal_(work_) {
  check_pins(work_, !machine_->devices.empty());
  deploy_by_rule();
  if (!machine_->devices.empty())
    watchdog_ = std::jthread([this](const std::stop_token& stop) { watch_for_faults(stop); });
}

Supervisor::~Supervisor() {
  watchdog_ = {};
  stop_learning();
  try {
    finish_frames();
  } catch (...) {
    // The remaining frames have received the error.
  }
  if (disposal_.valid()) disposal_.wait();
  current_.reset();
  journal_.states.clear();
  journal_.requests.clear();
  machine_->memory->trim();
}

int Supervisor::depth() const {
  if (!machine_->options.overlap) return 1;
  return frames_in_flight *
         (work_.carries_state ? 1 : std::max(static_cast<int>(machine_->devices.size()), 1));
}

void Supervisor::frame_began() {
  const std::lock_guard lock(mutex_);
  if (in_flight_++ == 0) busy_since_us_ = trace_clock_us();
}

void Supervisor::frame_ended() {
  const std::lock_guard lock(mutex_);
  counters_.wall_us = trace_clock_us();
  counters_.busy_us += counters_.wall_us - std::exchange(busy_since_us_, counters_.wall_us);
  ++counters_.frames;
  --in_flight_;
}

FrameCounters Supervisor::counters() const {
  const std::lock_guard lock(mutex_);
  return counters_;
}

std::shared_future<Results> Supervisor::submit(FrameData frame) {
  std::vector<Block>& inputs = frame.inputs;
  if (recording_ && recording_->wants_start()) recording_->start_from(save());
  if (recording_) recording_->add(inputs);

  const std::lock_guard control(control_);
  with_recovery([&] {
    const bool may_replay = machine_->options.falls_back || learner_;
    if (!may_replay || !work_.carries_state || !current_->uses_a_device() ||
        current_->state_executor().broken_state()) {
      journal_.drop_finished_requests();
    } else if (journal_.wants_checkpoint()) {
      checkpoint();
    }
    if (learner_) learn(inputs);
  });

  const auto request = std::make_shared<FrameRequest>();
  request->on_device = callers_queue_.prepare(frame.device_buffers);
  request->number = next_number_++;
  request->inputs = std::move(inputs);
  auto results = request->promise->get_future().share();
  journal_.requests.push_back(request);
  try {
    current_->submit(request);
  } catch (const DeviceFault&) {
    if (machine_->options.falls_back) {
      device_failed(std::current_exception());
    } else {
      request->promise->set_exception(std::current_exception());
      journal_.requests.pop_back();
    }
  } catch (...) {
    journal_.requests.pop_back();
    throw;
  }
  return results;
}

States Supervisor::save() {
  const std::lock_guard control(control_);
  finish_frames();
  if (const auto error = current_->state_executor().broken_state()) std::rethrow_exception(error);
  // Copies, since the journal's blocks may be pinned and a caller may keep many snapshots.
  States copies;
  for (const int state : work_.states) {
    const std::size_t size = work_.graph.values[state].bytes;
    std::byte* copy = (copies[state] = {make_block(size), size}).block.get();
    const auto kept = journal_.states.find(state);
    kept == journal_.states.end() ? std::fill_n(copy, size, std::byte{})
                                  : std::copy_n(kept->second.block.get(), size, copy);
  }
  return copies;
}

void Supervisor::set(const States& states) {
  const std::lock_guard control(control_);
  finish_frames();
  for (const auto& [state, bytes] : states) journal_.states[state] = bytes;
  with_recovery([&] { current_->write_states(states); });
  if (recording_) recording_->note_state_change();
}

void Supervisor::restore(const States& states) {
  set(states);
  const std::lock_guard control(control_);
  current_->state_executor().set_broken_state(nullptr);
}

// Moving the work.

std::vector<Site> Supervisor::working_devices() const {
  std::vector<Site> sites;
  for (Site site = 1; site <= std::ssize(machine_->devices); ++site) {
    if (!failures_.contains(site)) sites.push_back(site);
  }
  return sites;
}

void Supervisor::make_current(std::shared_ptr<Deployment> deployment) {
  const std::lock_guard lock(mutex_);
  std::swap(current_, deployment);  // The old one is destroyed after the lock is released.
}

void Supervisor::deploy_by_rule() {
  for (;;) {
    try {
      for (const Site site : working_devices()) check_user_kernels(*machine_, work_, site);
      RulePlacement placed = place_by_rule(work_, machine_->options.placement, working_devices());
      build_programs(*machine_, work_, placed.layout);
      auto deployment = std::make_shared<Deployment>(*machine_, work_, placed.layout, timings_,
                                                     *static_cast<Listener*>(this));
      deployment->write_states(journal_.states);
      make_current(std::move(deployment));
      if (machine_->options.placement == Placement::automatic && !working_devices().empty()) {
        learner_.emplace(placed.layout);
        learner_->restart_measuring(counters());
      }
      const std::lock_guard lock(mutex_);
      reasons_ = std::move(placed.reasons);
      return;
    } catch (const DeviceFault&) {
      if (!machine_->options.falls_back) throw;
      avoid(std::current_exception());
    }
  }
}

void Supervisor::checkpoint() {
  if (!work_.carries_state) return journal_.drop_finished_requests();
  States states = journal_.states;  // A read that fails halfway must not mix old and new state.
  if (const auto next = current_->state_executor().read_states(states)) {
    journal_.states = std::move(states);
    journal_.drop_requests_before(*next);
  }
}

/// Finishes the frames in flight, and brings the journal's state up to date.
void Supervisor::finish_frames() {
  with_recovery([&] {
    current_->drain();
    checkpoint();
  });
  journal_.drop_finished_requests();
}

// Recovering from a device fault.

void Supervisor::device_failed(const std::exception_ptr& fault) {
  const std::lock_guard lock(mutex_);
  if (!fault_) fault_ = fault;
  fault_seen_.notify_one();
}

/// Runs `work` until it gets through with no device failing.
void Supervisor::with_recovery(const std::function<void()>& work) {
  recover();
  do {
    try {
      work();
    } catch (const DeviceFault&) {
      if (!machine_->options.falls_back) throw;
      device_failed(std::current_exception());
    }
  } while (recover());
}

void Supervisor::watch_for_faults(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (fault_seen_.wait(lock, stop, [&] { return fault_ != nullptr; })) {
    lock.unlock();
    try {
      const std::lock_guard control(control_);
      recover();
    } catch (...) {
      return;  // The remaining frames have received the error, and the next call throws it.
    }
    lock.lock();
  }
}

/// Keeps later deployments clear of what has failed: one task on a device, or all of the device.
void Supervisor::avoid(const std::exception_ptr& fault) try {
  std::rethrow_exception(fault);
} catch (const UnfitTask& unfit) {
  if (!work_.graph.tasks[unfit.task].on_host)
    throw DeviceError(fmt::format("{}, and it has only a kernel", unfit.what()));
  keep_on_host(unfit);
} catch (const DeviceFault& whole) {
  disable_device(whole);
}

void Supervisor::keep_on_host(const UnfitTask& unfit) {
  // The iterations of a loop have the same kernels, but some may have room where others have none.
  const bool takes_namesakes = !unfit.suspects.contains(lack_of_memory);
  for (const int task : work_.tasks) {
    const TaskNode& node = work_.graph.tasks[task];
    const bool is_namesake = node.on_host && node.name == work_.graph.tasks[unfit.task].name;
    if (task != unfit.task && !(takes_namesakes && is_namesake)) continue;
    const std::lock_guard lock(mutex_);
    unfit_reasons_[task] = unfit.what();
    work_.is_unfit[task] = true;
  }
  machine_->warnings->warn_of_unfit_task(unfit);
}

void Supervisor::disable_device(const DeviceFault& fault) {
  {
    const std::lock_guard lock(mutex_);
    const std::string message = fault.what();
    failures_[machine_->site_of(fault.device)] = message.substr(0, message.find('\n'));
  }
  if (const TaskNode* task = work_.kernel_only_task(); task != nullptr && working_devices().empty()) {
    throw DeviceError(
        fmt::format("task '{}' has only a kernel, and its device failed: {}", task->name, fault.what()));
  }
  const char* outcome = working_devices().empty() ? "moves to the host" : "goes on without it";
  machine_->warnings->warn_of_failure(
      fault.device, fmt::format("a device failed, so the work {}: {}", outcome, fault.what()));
}

/// Returns whether there was a fault to recover from.
bool Supervisor::recover() try {
  if (fatal_error_) std::rethrow_exception(fatal_error_);
  if (const std::lock_guard lock(mutex_); !fault_) return false;
  stop_learning();
  current_->drain();
  std::unique_lock lock(mutex_);
  const std::exception_ptr fault = std::exchange(fault_, nullptr);
  lock.unlock();
  avoid(fault);

  // Continue from the state behind the caller's latest results, so that later results are consistent with
  // them.
  try {
    checkpoint();
  } catch (const DeviceFault&) {
    // The device's memory is lost, so the frames since the last checkpoint run again.
  }
  const std::exception_ptr broken = current_->state_executor().broken_state();
  deploy_by_rule();
  current_->state_executor().set_broken_state(broken);
  try {
    for (const auto& request : journal_.requests) {
      if (!work_.carries_state && request->has_run) continue;
      request->has_run = false;
      current_->submit(request);
    }
  } catch (const DeviceFault&) {
    device_failed(std::current_exception());
  }
  recover();
  return true;
} catch (...) {
  fatal_error_ = std::current_exception();
  current_->drain();
  for (const auto& request : std::exchange(journal_.requests, {})) {
    if (request->promise) request->promise->set_exception(fatal_error_);
  }
  throw;
}

// Learning.

void Supervisor::learn(const std::vector<Block>& next_inputs) {
  if (current_->state_executor().broken_state()) return;
  if (review_.valid() && review_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) end_review();

  std::unique_lock lock(mutex_);
  const Learner::Advice advice =
      learner_->advise(trace_clock_us(), counters_, std::min(in_flight_ + 1, depth()));
  caller_in_flight_ = learner_->in_flight();
  moves_ += advice == Learner::Advice::keep ? 1 : 0;
  lock.unlock();

  if (advice == Learner::Advice::review) begin_review(next_inputs);
  if (advice == Learner::Advice::revert && !move_to(standby_)) return stop_learning();
  if (advice == Learner::Advice::revert || advice == Learner::Advice::keep) {
    // Freeing a device's memory can wait for all of its work.
    disposal_ = std::async(std::launch::async, [loser = std::move(standby_)]() mutable { loser.reset(); });
  }
}

void Supervisor::begin_review(const std::vector<Block>& next_inputs) {
  LayoutSearch search{*machine_,         work_,
                      timings_,          *this,
                      working_devices(), learner_->begin_review(trace_clock_us(), counters())};
  checkpoint();
  search.states = journal_.states;
  for (const auto& request : journal_.requests) search.frames.push_back(request->inputs);
  search.frames.push_back(next_inputs);
  stop_review_ = {};
  review_ = std::async(std::launch::async, [search = std::move(search), stop = stop_review_.get_token()] {
    return search.run(stop);
  });
}

void Supervisor::end_review() {
  const LayoutSearch::Result result = std::exchange(review_, {}).get();
  if (result.wrong_task) keep_on_host(*result.wrong_task);
  if (result.failed) learner_->rule_out(*result.failed);
  const bool has_moved = result.candidate && move_to(result.candidate);
  learner_->end_review(trace_clock_us(), has_moved ? std::optional(result.candidate->layout()) : std::nullopt,
                       counters());
  const std::lock_guard lock(mutex_);
  trials_ += has_moved ? 1 : 0;
}

/// Leaves the deployment that was current on standby. Does nothing if a device or a task fails on the way.
bool Supervisor::move_to(std::shared_ptr<Deployment> deployment) {
  current_->drain();
  if (const std::lock_guard lock(mutex_); fault_) return false;
  if (current_->state_executor().broken_state()) return false;
  checkpoint();
  deployment->write_states(journal_.states);
  standby_ = current_;
  make_current(std::move(deployment));
  learner_->restart_measuring(counters());
  return true;
}

void Supervisor::stop_learning() {
  stop_review_.request_stop();
  review_ = {};
  standby_.reset();
  learner_.reset();
}

}  // namespace marey::detail
