#include "scheduler/runtime/executor.hpp"

#include "scheduler/runtime/traced_work.hpp"

namespace marey::detail {

Executor::Executor(Machine& machine, const Work& work, const Assignment& assignment, Timings& timings,
                   Listener& listener)
    : machine_(machine),
      work_(work),
      timings_(timings),
      listener_(listener),
      schedule_(work, assignment, compute_queues_of(machine.traits)),
      storage_(machine, work, schedule_, (machine.options.overlap ? frames_in_flight : 1) + 1),
      frames_(storage_.ring_size()),
      idle_scratch_(schedule_.steps.size()) {
  for (Frame& frame : frames_) frame.steps.resize(schedule_.steps.size());
  for (const Step& step : schedule_.steps) {
    if (step.site == host_site || devices_.contains(step.site)) continue;
    DeviceThreads& device = devices_[step.site];
    device.queues.emplace(machine, step.site, work, schedule_, storage_, timings);
    us_between_traced_frames_ +=
        us_between_traced_frames(device.queues->launch_count(), machine.traits[step.site].uses_host_cores);
    device.enqueuer =
        std::jthread([this, &device](const std::stop_token& stop) { enqueue_device_steps(device, stop); });
    device.awaiter =
        std::jthread([this, &device](const std::stop_token& stop) { await_device_steps(device, stop); });
  }
}

Executor::~Executor() { drain(); }

std::size_t Executor::device_bytes() const {
  std::size_t bytes = storage_.device_bytes();
  for (const auto& [site, device] : devices_) bytes += device.queues->image_bytes();
  return bytes;
}

int Executor::in_flight() {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(submitted_ - retired_);
}

void Executor::submit(const std::shared_ptr<FrameRequest>& request) {
  std::unique_lock lock(mutex_);
  frame_retired_.wait(lock, [&] { return submitted_ - retired_ < storage_.ring_size() - 1; });
  if (has_failed_) return;
  const std::int64_t number = submitted_;
  lock.unlock();
  storage_.begin_frame(number, *request);  // No frame in flight uses this slot of the rings.
  lock.lock();
  if (has_failed_) return;

  Frame& frame = frame_of(number);
  frame.request = request;
  frame.stamp = {request->number, number == 0, request->is_dry_run};
  const double now_us = trace_clock_us();
  if (submitted_ == retired_) idle_since_timed_us_ += now_us - last_retired_us_;
  const double since_timed_us = now_us - last_timed_us_;
  frame.is_timed =
      machine_.options.times_every_task || is_sampled(number, since_timed_us) ||
      (machine_.options.observer && since_timed_us - idle_since_timed_us_ > us_between_traced_frames_);
  if (frame.is_timed) {
    last_timed_us_ = now_us;
    idle_since_timed_us_ = 0;
  }
  frame.error = broken_state_;
  frame.unreleased = static_cast<int>(frame.steps.size());
  for (int step = 0; step < frame.unreleased; ++step) {
    Progress& progress = frame.steps[step];
    progress.released = false;
    progress.unmet_needs = 0;
    for (const auto [needed, lag] : schedule_.steps[step].needs) {
      const bool met = lag == 1 && (number == retired_ || progress_of({number - 1, needed}).released);
      if (!met) ++progress.unmet_needs;
    }
  }
  ++submitted_;
  if (!request->is_dry_run) listener_.frame_began();
  for (int step = 0; step < std::ssize(frame.steps); ++step) {
    if (frame.steps[step].unmet_needs == 0) start({number, step}, nullptr);
  }
}

void Executor::drain() {
  std::unique_lock lock(mutex_);
  frame_retired_.wait(lock, [&] { return retired_ == submitted_; });
}

std::optional<std::int64_t> Executor::read_states(States& states) {
  std::unique_lock lock(mutex_);
  if (!last_good_ || broken_state_) return std::nullopt;
  const FinishedFrame finished = *last_good_;
  lock.unlock();
  for (const int state : work_.states) {
    if (work_.source_of(state).lag > 0) states[state] = storage_.read_state(state, finished.frame + 1);
  }
  return finished.request + 1;
}

void Executor::write_states(const States& states) {
  const std::lock_guard lock(mutex_);
  last_good_.reset();
  for (const auto& [state, bytes] : states)
    storage_.write_state(state, submitted_, {bytes.block.get(), bytes.size});
}

std::exception_ptr Executor::broken_state() {
  const std::lock_guard lock(mutex_);
  return broken_state_;
}

void Executor::set_broken_state(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  broken_state_ = std::move(error);
}

void Executor::start(StepId id, std::optional<StepId>* next) {
  if (const Step& step = schedule_.steps[id.step]; step.site != host_site) {
    DeviceThreads& device = devices_.at(step.site);
    device.to_enqueue.push({step.activity == Activity::compute, id});
    device.enqueue_wanted.notify_one();
  } else if (next != nullptr && !*next) {
    *next = id;
  } else {
    machine_.threads->post([this, id] { run_host_steps(id); });
  }
}

void Executor::release(StepId id, std::optional<StepId>* next) {
  progress_of(id).released = true;
  for (const auto [step, lag] : schedule_.steps[id.step].feeds) {
    const StepId fed{id.frame + lag, step};
    if (fed.frame < submitted_ && --progress_of(fed).unmet_needs == 0) start(fed, next);
  }
  if (--frame_of(id.frame).unreleased == 0) retire_finished_frames();
}

void Executor::retire_finished_frames() {
  for (; retired_ < submitted_ && frame_of(retired_).unreleased == 0; ++retired_) {
    Frame& frame = frame_of(retired_);
    if (frame.is_cancelled()) {
      // Skipped steps leave commands that nothing has waited for.
      for (const auto& [site, device] : devices_) device.queues->finish();
    } else {
      last_good_ = {retired_, frame.request->number};
    }
    if (!frame.stamp.is_dry_run) listener_.frame_ended();
    if (!frame.is_abandoned) answer(frame);
    frame.request.reset();
    storage_.end_frame(retired_);
    last_retired_us_ = trace_clock_us();
  }
  frame_retired_.notify_all();
}

void Executor::answer(Frame& frame) {
  auto promise = std::exchange(frame.request->promise, std::nullopt);
  frame.request->has_run = true;
  if (!promise) return;
  if (frame.error) return promise->set_exception(frame.error);
  Results results;
  for (const int output : work_.outputs)
    results.push_back({output, false, storage_.on_host(output, retired_)});
  for (const int output : work_.device_outputs) {
    const auto buffer = std::make_shared<cl::Buffer>(frame.request->on_device.by_value.at(output).buffer);
    results.push_back({output, true, {buffer, (*buffer)()}});
  }
  promise->set_value(std::move(results));
}

void Executor::fail_from(std::int64_t frame, const std::exception_ptr& error) {
  // With state, every later frame depends on the failed one.
  if (work_.carries_state) broken_state_ = error;
  for (std::int64_t later = frame; later < (work_.carries_state ? submitted_ : frame + 1); ++later) {
    if (!frame_of(later).error) frame_of(later).error = error;
  }
}

template <class Job>
void Executor::run_unlocked(std::unique_lock<std::mutex>& lock, std::int64_t frame, const Job& job) {
  lock.unlock();
  try {
    job();
    lock.lock();
  } catch (const DeviceFault&) {
    lock.lock();
    if (!machine_.options.falls_back || frame_of(frame).stamp.is_dry_run)
      return fail_from(frame, std::current_exception());
    has_failed_ = true;
    for (std::int64_t later = frame; later < submitted_; ++later) frame_of(later).is_abandoned = true;
    listener_.device_failed(std::current_exception());
  } catch (...) {
    lock.lock();
    fail_from(frame, std::current_exception());
  }
}

void Executor::run_host_steps(StepId first) {
  std::unique_lock lock(mutex_);
  for (std::optional next = first; next;) {
    const StepId id = *std::exchange(next, std::nullopt);
    if (!frame_of(id.frame).is_cancelled()) run_host_task(lock, id);
    release(id, &next);
  }
}

double Executor::HostClock::advance(double now_us, int change) {
  if (running > 0) shared_us += std::max(now_us - wall_us, 0.0) / running;
  wall_us = std::max(now_us, wall_us);
  running += change;
  return shared_us;
}

void Executor::run_host_task(std::unique_lock<std::mutex>& lock, StepId id) {
  const Step::Call call = schedule_.steps[id.step].calls.front();
  const Timings::Frame stamp = frame_of(id.frame).stamp;
  std::vector<Scratch>& idle = idle_scratch_[id.step];
  if (idle.empty()) idle.emplace_back();
  Scratch scratch = std::move(idle.back());
  idle.pop_back();

  const auto read_clocks = [this](int change) {
    const double now_us = trace_clock_us();
    const std::lock_guard reading(host_clock_mutex_);
    return std::pair{now_us, host_clock_.advance(now_us, change)};
  };
  run_unlocked(lock, id.frame, [&] {
    machine_.threads->admit_posted();
    const TaskNode& node = work_.graph.tasks[call.task];
    std::vector<std::byte*>& ports = progress_of(id).ports;
    storage_.begin_task(call.task, id.frame);
    ports.clear();
    for (const int value : node.ports) ports.push_back(storage_.on_host(value, id.frame).get());
    HostContext context(scratch, call.part.pieces);
    std::optional<TracedWork> traced;
    if (machine_.options.observer && !stamp.is_dry_run) traced.emplace();
    const auto [begin_us, shared_begin_us] = read_clocks(1);
    try {
      node.on_host(context, ports.data());
    } catch (...) {
      read_clocks(-1);
      throw;
    }
    const auto [end_us, shared_end_us] = read_clocks(-1);
    timings_.add_call(call, stamp, begin_us, end_us, shared_end_us - shared_begin_us);
    if (traced) traced->record_shares(*machine_.options.observer, node.name, stamp.number);
  });
  idle.push_back(std::move(scratch));
  storage_.end_task(call.task, id.frame);
}

void Executor::enqueue_device_steps(DeviceThreads& device, const std::stop_token& stop) {
  // Copying or dropping an event is a call to the driver, so neither happens under the lock.
  std::vector<std::reference_wrapper<const cl::Event>> after;
  DeviceQueues::Issued issued;
  std::unique_lock lock(mutex_);
  while (device.enqueue_wanted.wait(lock, stop, [&] { return !device.to_enqueue.empty(); })) {
    const StepId id = device.to_enqueue.top().id;
    device.to_enqueue.pop();
    const Step& step = schedule_.steps[id.step];

    // A queue keeps its own order, and what was needed from another site has ended. The rest needs events.
    after.clear();
    for (const auto [needed, lag] : step.needs) {
      const Step& other = schedule_.steps[needed];
      if (id.frame - lag < retired_ || other.site != step.site || device.queues->share_queue(step, other))
        continue;
      const cl::Event& end = progress_of({id.frame - lag, needed}).issued.end;
      if (end() != nullptr) after.emplace_back(end);
    }

    const Frame& frame = frame_of(id.frame);
    const bool is_cancelled = frame.is_cancelled();
    run_unlocked(lock, id.frame, [&] {
      issued = {};
      if (!is_cancelled)
        issued = device.queues->enqueue(step, id.frame, {after.begin(), after.end()}, frame.is_timed,
                                        frame.request->on_device);
    });
    const bool must_wait = step.awaited && issued.end() != nullptr;
    std::swap(progress_of(id).issued, issued);
    if (must_wait) {
      device.to_await.push_back(id);
      device.await_wanted.notify_one();
    } else {
      release(id);
    }
  }
}

void Executor::await_device_steps(DeviceThreads& device, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (device.await_wanted.wait(lock, stop, [&] { return !device.to_await.empty(); })) {
    const StepId id = device.to_await.front();
    device.to_await.pop_front();
    const Timings::Frame stamp = frame_of(id.frame).stamp;
    Intervals intervals;
    take_intervals(id, intervals);
    run_unlocked(lock, id.frame, [&] {
      device.queues->wait_for(schedule_.steps[id.step], progress_of(id).issued);
      device.queues->record(std::exchange(intervals, {}), stamp);
    });
    release(id);
  }
}

/// When a command has ended, so have those that it waited for.
void Executor::take_intervals(StepId id, Intervals& intervals) {
  const Step& step = schedule_.steps[id.step];
  for (const auto [needed, lag] : step.needs) {
    const Step& other = schedule_.steps[needed];
    if (lag == 0 && other.site == step.site && !other.awaited) take_intervals({id.frame, needed}, intervals);
  }
  if (auto& timed = progress_of(id).issued.timed; !timed.empty())
    intervals.emplace_back(&step, std::exchange(timed, {}));
}

}  // namespace marey::detail
