#include "scheduler/runtime/supervisor.hpp"

#include <fmt/format.h>

#include "scheduler/recording.hpp"
#include "scheduler/runtime/kernel_check.hpp"
#include "scheduler/runtime/reporting.hpp"

namespace marey::detail {

Supervisor::Supervisor(const std::shared_ptr<Machine>& machine, Work work)
    : machine_(Machine::for_work(machine, work)),
      work_(std::move(work)),
      timings_(*machine_, work_),
      callers_queue_(*machine_, work_),
      journal_(work_) {
  check_pins(work_, !machine_->devices.empty());
  deploy_by_rule();
  if (!machine_->devices.empty()) guard_ = std::jthread([this](const std::stop_token& stop) { guard(stop); });
}

Supervisor::~Supervisor() {
  guard_ = {};
  stop_learning();
  try {
    settle();
  } catch (...) {
    // The frames that were left have been told.
  }
  if (disposal_.valid()) disposal_.wait();
  current_.reset();
  journal_.states.clear();
  journal_.orders.clear();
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
  odometer_.wall_us = trace_clock_us();
  odometer_.busy_us += odometer_.wall_us - std::exchange(busy_since_us_, odometer_.wall_us);
  ++odometer_.frames;
  --in_flight_;
}

Odometer Supervisor::odometer() const {
  const std::lock_guard lock(mutex_);
  return odometer_;
}

std::shared_future<Results> Supervisor::submit(FrameData frame) {
  std::vector<Block>& inputs = frame.inputs;
  if (recording_ && recording_->wants_start()) recording_->start_from(save());
  if (recording_) recording_->add(inputs);

  const std::lock_guard control(control_);
  surviving([&] {
    const bool may_replay = machine_->options.falls_back || learner_;
    if (!may_replay || !work_.carries_state || !current_->uses_a_device() ||
        current_->keeper().broken_state()) {
      journal_.drop_orders_that_ran();
    } else if (journal_.wants_checkpoint()) {
      checkpoint();
    }
    if (learner_) learn(inputs);
  });

  const auto order = std::make_shared<Order>();
  order->on_device = callers_queue_.prepare(frame.device_buffers);
  order->number = next_number_++;
  order->inputs = std::move(inputs);
  auto results = order->promise->get_future().share();
  journal_.orders.push_back(order);
  try {
    current_->submit(order);
  } catch (const DeviceFault& fault) {
    if (machine_->options.falls_back) {
      device_failed(fault);
    } else {
      order->promise->set_exception(std::current_exception());
      journal_.orders.pop_back();
    }
  } catch (...) {
    journal_.orders.pop_back();
    throw;
  }
  return results;
}

States Supervisor::save() {
  const std::lock_guard control(control_);
  settle();
  if (const auto error = current_->keeper().broken_state()) std::rethrow_exception(error);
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
  settle();
  for (const auto& [state, bytes] : states) journal_.states[state] = bytes;
  surviving([&] { current_->write_states(states); });
  if (recording_) recording_->note_jump();
}

void Supervisor::restore(const States& states) {
  set(states);
  const std::lock_guard control(control_);
  current_->keeper().set_broken_state(nullptr);
}

PipelineReport Supervisor::report() const {
  std::unique_lock lock(mutex_);
  const Standing standing{current_,          reasons_, failures_, working_devices(),
                          caller_in_flight_, trials_,  moves_};
  lock.unlock();
  PipelineReport report = make_report(*machine_, work_, timings_, standing);
  report.device_memory_bytes += callers_queue_.pooled_bytes();
  return report;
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
  std::swap(current_, deployment);  // The old one ends after the lock is released.
}

void Supervisor::deploy_by_rule() {
  for (;;) {
    try {
      for (const Site site : working_devices()) check_user_kernels(*machine_, work_, site);
      Ruling ruling = place_by_rule(work_, machine_->options.placement, working_devices());
      auto deployment = std::make_shared<Deployment>(*machine_, work_, ruling.layout, timings_,
                                                     *static_cast<Listener*>(this));
      deployment->write_states(journal_.states);
      make_current(std::move(deployment));
      if (machine_->options.placement == Placement::automatic && !working_devices().empty()) {
        learner_.emplace(ruling.layout);
        learner_->restart_gauge(odometer());
      }
      const std::lock_guard lock(mutex_);
      reasons_ = std::move(ruling.reasons);
      return;
    } catch (const DeviceFault& fault) {
      if (!machine_->options.falls_back) throw;
      give_up_on(fault);
    }
  }
}

void Supervisor::checkpoint() {
  if (!work_.carries_state) return journal_.drop_orders_that_ran();
  States states = journal_.states;  // A read that fails halfway must not leave half of each.
  if (const auto next = current_->keeper().read_states(states)) {
    journal_.states = std::move(states);
    journal_.drop_orders_before(*next);
  }
}

/// Finishes the frames in flight, and brings the journal's state up to date.
void Supervisor::settle() {
  surviving([&] {
    current_->drain();
    checkpoint();
  });
  journal_.drop_orders_that_ran();
}

// Surviving a device.

void Supervisor::device_failed(const DeviceFault& fault) {
  const std::lock_guard lock(mutex_);
  if (!fault_) fault_ = fault;
  fault_seen_.notify_one();
}

/// Runs `work` until it gets through with no device failing.
void Supervisor::surviving(const std::function<void()>& work) {
  recover();
  do {
    try {
      work();
    } catch (const DeviceFault& fault) {
      if (!machine_->options.falls_back) throw;
      device_failed(fault);
    }
  } while (recover());
}

void Supervisor::guard(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (fault_seen_.wait(lock, stop, [&] { return fault_.has_value(); })) {
    lock.unlock();
    try {
      const std::lock_guard control(control_);
      recover();
    } catch (...) {
      return;  // The frames that were left have been told, and so will the next call be.
    }
    lock.lock();
  }
}

void Supervisor::give_up_on(const DeviceFault& fault) {
  {
    const std::lock_guard lock(mutex_);
    const std::string message = fault.what();
    failures_[machine_->site_of(fault.device)] = message.substr(0, message.find('\n'));
  }
  if (const TaskNode* task = work_.kernel_only_task(); task != nullptr && working_devices().empty()) {
    throw DeviceError(
        fmt::format("task '{}' has only a kernel, and its device failed: {}", task->name, fault.what()));
  }
  const char* heir = working_devices().empty() ? "moves to the host" : "goes on without it";
  machine_->warnings->tell_of_failure(fault.device,
                                      fmt::format("a device failed, so the work {}: {}", heir, fault.what()));
}

/// Returns whether there was a fault to recover from.
bool Supervisor::recover() try {
  if (beyond_recovery_) std::rethrow_exception(beyond_recovery_);
  if (const std::lock_guard lock(mutex_); !fault_) return false;
  stop_learning();
  current_->drain();
  std::unique_lock lock(mutex_);
  const DeviceFault fault = *std::exchange(fault_, std::nullopt);
  lock.unlock();
  give_up_on(fault);

  // Going on from the very state that the caller's results came from keeps them seamless.
  try {
    checkpoint();
  } catch (const DeviceFault&) {
    // The device took its memory with it, so the frames since the last checkpoint run again.
  }
  const std::exception_ptr broken = current_->keeper().broken_state();
  deploy_by_rule();
  current_->keeper().set_broken_state(broken);
  try {
    for (const auto& order : journal_.orders) {
      if (!work_.carries_state && order->has_run) continue;
      order->has_run = false;
      current_->submit(order);
    }
  } catch (const DeviceFault& next_fault) {
    device_failed(next_fault);
  }
  recover();
  return true;
} catch (...) {
  beyond_recovery_ = std::current_exception();
  current_->drain();
  for (const auto& order : std::exchange(journal_.orders, {})) {
    if (order->promise) order->promise->set_exception(beyond_recovery_);
  }
  throw;
}

// Learning.

void Supervisor::learn(const std::vector<Block>& next_inputs) {
  if (current_->keeper().broken_state()) return;
  if (review_.valid() && review_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) end_review();

  std::unique_lock lock(mutex_);
  const Learner::Advice advice =
      learner_->advise(trace_clock_us(), odometer_, std::min(in_flight_ + 1, depth()));
  caller_in_flight_ = learner_->in_flight();
  moves_ += advice == Learner::Advice::keep ? 1 : 0;
  lock.unlock();

  if (advice == Learner::Advice::review) begin_review(next_inputs);
  if (advice == Learner::Advice::go_back && !move_to(standby_)) return stop_learning();
  if (advice == Learner::Advice::go_back || advice == Learner::Advice::keep) {
    // Freeing a device's memory can wait for all of its work.
    disposal_ = std::async(std::launch::async, [loser = std::move(standby_)]() mutable { loser.reset(); });
  }
}

void Supervisor::begin_review(const std::vector<Block>& next_inputs) {
  Scout scout{*machine_,         work_,
              timings_,          *this,
              working_devices(), learner_->begin_review(trace_clock_us(), odometer())};
  checkpoint();
  scout.states = journal_.states;
  for (const auto& order : journal_.orders) scout.frames.push_back(order->inputs);
  scout.frames.push_back(next_inputs);
  stop_review_ = {};
  review_ = std::async(std::launch::async, [scout = std::move(scout), stop = stop_review_.get_token()] {
    return scout.search(stop);
  });
}

void Supervisor::end_review() {
  const Scout::Finding finding = std::exchange(review_, {}).get();
  if (finding.unfit) learner_->rule_out(*finding.unfit);
  const bool has_moved = finding.promising && move_to(finding.promising);
  learner_->end_review(trace_clock_us(),
                       has_moved ? std::optional(finding.promising->layout()) : std::nullopt, odometer());
  const std::lock_guard lock(mutex_);
  trials_ += has_moved ? 1 : 0;
}

/// Leaves the deployment that was current on standby. Does nothing if a device or a task fails on the way.
bool Supervisor::move_to(std::shared_ptr<Deployment> deployment) {
  current_->drain();
  if (const std::lock_guard lock(mutex_); fault_) return false;
  if (current_->keeper().broken_state()) return false;
  checkpoint();
  deployment->write_states(journal_.states);
  standby_ = current_;
  make_current(std::move(deployment));
  learner_->restart_gauge(odometer());
  return true;
}

void Supervisor::stop_learning() {
  stop_review_.request_stop();
  review_ = {};
  standby_.reset();
  learner_.reset();
}

}  // namespace marey::detail
