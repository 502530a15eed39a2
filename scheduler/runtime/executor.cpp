#include "scheduler/runtime/executor.hpp"

namespace marey::detail {

Executor::Executor(Machine& machine, const Work& work, const Assignment& assignment, Timings& timings,
                   Listener& listener)
    : machine_(machine),
      work_(work),
      timings_(timings),
      listener_(listener),
      schedule_(work, assignment),
      storage_(machine, work, schedule_, (machine.options.overlap ? frames_in_flight : 1) + 1),
      frames_(storage_.ring_size()),
      idle_scratch_(schedule_.steps.size()) {
  for (Frame& frame : frames_) frame.steps.resize(schedule_.steps.size());
  for (const Step& step : schedule_.steps) {
    if (step.site == host_site || crews_.contains(step.site)) continue;
    Crew& crew = crews_[step.site];
    crew.queues.emplace(machine, step.site, work, schedule_, storage_, timings);
    crew.enqueuer =
        std::jthread([this, &crew](const std::stop_token& stop) { enqueue_device_steps(crew, stop); });
    crew.awaiter =
        std::jthread([this, &crew](const std::stop_token& stop) { await_device_steps(crew, stop); });
  }
}

Executor::~Executor() { drain(); }

std::size_t Executor::device_bytes() const {
  std::size_t bytes = storage_.device_bytes();
  for (const auto& [site, crew] : crews_) bytes += crew.queues->image_bytes();
  return bytes;
}

int Executor::in_flight() {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(submitted_ - retired_);
}

void Executor::submit(const std::shared_ptr<Order>& order) {
  std::unique_lock lock(mutex_);
  frame_retired_.wait(lock, [&] { return submitted_ - retired_ < storage_.ring_size() - 1; });
  if (has_failed_) return;
  const std::int64_t number = submitted_;
  lock.unlock();
  storage_.begin_frame(number, *order);  // No frame in flight uses this place in the rings.
  lock.lock();
  if (has_failed_) return;

  Frame& frame = frame_of(number);
  frame.order = order;
  frame.stamp = {order->number, number == 0, order->is_rehearsal};
  const double now_us = trace_clock_us();
  frame.is_timed = machine_.options.times_every_task || is_sampled(number, now_us - last_timed_us_);
  if (frame.is_timed) last_timed_us_ = now_us;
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
  if (!order->is_rehearsal) listener_.frame_began();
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
  const Ending ending = *last_good_;
  lock.unlock();
  for (const int state : work_.states) {
    if (work_.source_of(state).lag > 0) states[state] = storage_.read_state(state, ending.frame + 1);
  }
  return ending.order + 1;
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

void Executor::start(Ticket ticket, std::optional<Ticket>* next) {
  if (const Step& step = schedule_.steps[ticket.step]; step.site != host_site) {
    Crew& crew = crews_.at(step.site);
    crew.to_enqueue.push({step.activity == Activity::compute, ticket});
    crew.enqueue_wanted.notify_one();
  } else if (next != nullptr && !*next) {
    *next = ticket;
  } else {
    machine_.threads->post([this, ticket] { run_host_steps(ticket); });
  }
}

void Executor::release(Ticket ticket, std::optional<Ticket>* next) {
  progress_of(ticket).released = true;
  for (const auto [step, lag] : schedule_.steps[ticket.step].feeds) {
    const Ticket fed{ticket.frame + lag, step};
    if (fed.frame < submitted_ && --progress_of(fed).unmet_needs == 0) start(fed, next);
  }
  if (--frame_of(ticket.frame).unreleased == 0) retire_finished_frames();
}

void Executor::retire_finished_frames() {
  for (; retired_ < submitted_ && frame_of(retired_).unreleased == 0; ++retired_) {
    Frame& frame = frame_of(retired_);
    if (frame.is_spoilt()) {
      // Skipped steps leave commands that nothing has waited for.
      for (const auto& [site, crew] : crews_) crew.queues->finish();
    } else {
      last_good_ = {retired_, frame.order->number};
    }
    if (!frame.stamp.is_rehearsal) listener_.frame_ended();
    if (!frame.is_abandoned) answer(frame);
    frame.order.reset();
  }
  frame_retired_.notify_all();
}

void Executor::answer(Frame& frame) {
  auto promise = std::exchange(frame.order->promise, std::nullopt);
  frame.order->has_run = true;
  if (!promise) return;
  if (frame.error) return promise->set_exception(frame.error);
  Results results;
  for (const int output : work_.outputs)
    results.push_back({output, false, storage_.on_host(output, retired_)});
  for (const int output : work_.device_outputs) {
    const auto buffer = std::make_shared<cl::Buffer>(frame.order->on_device.by_value.at(output).buffer);
    results.push_back({output, true, {buffer, (*buffer)()}});
  }
  promise->set_value(std::move(results));
}

void Executor::fail_from(std::int64_t frame, const std::exception_ptr& error) {
  // State carries the damage into every later frame.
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
  } catch (const DeviceFault& fault) {
    lock.lock();
    if (!machine_.options.falls_back || frame_of(frame).stamp.is_rehearsal)
      return fail_from(frame, std::current_exception());
    has_failed_ = true;
    for (std::int64_t later = frame; later < submitted_; ++later) frame_of(later).is_abandoned = true;
    listener_.device_failed(fault);
  } catch (...) {
    lock.lock();
    fail_from(frame, std::current_exception());
  }
}

void Executor::run_host_steps(Ticket first) {
  std::unique_lock lock(mutex_);
  for (std::optional next = first; next;) {
    const Ticket ticket = *std::exchange(next, std::nullopt);
    if (!frame_of(ticket.frame).is_spoilt()) run_host_task(lock, ticket);
    release(ticket, &next);
  }
}

double Executor::HostClock::advance(double now_us, int change) {
  if (running > 0) shared_us += std::max(now_us - wall_us, 0.0) / running;
  wall_us = std::max(now_us, wall_us);
  running += change;
  return shared_us;
}

void Executor::run_host_task(std::unique_lock<std::mutex>& lock, Ticket ticket) {
  const Step::Call call = schedule_.steps[ticket.step].calls.front();
  const Timings::Frame stamp = frame_of(ticket.frame).stamp;
  std::vector<Scratch>& idle = idle_scratch_[ticket.step];
  if (idle.empty()) idle.emplace_back();
  Scratch scratch = std::move(idle.back());
  idle.pop_back();

  const auto read_clocks = [this](int change) {
    const double now_us = trace_clock_us();
    const std::lock_guard reading(host_clock_mutex_);
    return std::pair{now_us, host_clock_.advance(now_us, change)};
  };
  run_unlocked(lock, ticket.frame, [&] {
    machine_.threads->admit_posted();
    const TaskNode& node = work_.graph.tasks[call.task];
    std::vector<std::byte*>& ports = progress_of(ticket).ports;
    storage_.begin_task(call.task, ticket.frame);
    ports.clear();
    for (const int value : node.ports) ports.push_back(storage_.on_host(value, ticket.frame).get());
    HostContext context(scratch, call.part.pieces);
    const auto [begin_us, shared_begin_us] = read_clocks(1);
    try {
      node.on_host(context, ports.data());
    } catch (...) {
      read_clocks(-1);
      throw;
    }
    const auto [end_us, shared_end_us] = read_clocks(-1);
    timings_.add_call(call, stamp, begin_us, end_us, shared_end_us - shared_begin_us);
  });
  idle.push_back(std::move(scratch));
  storage_.end_task(call.task, ticket.frame);
}

void Executor::enqueue_device_steps(Crew& crew, const std::stop_token& stop) {
  // Copying or dropping an event is a call to the driver, so neither happens under the lock.
  std::vector<std::reference_wrapper<const cl::Event>> after;
  DeviceQueues::Issued issued;
  std::unique_lock lock(mutex_);
  while (crew.enqueue_wanted.wait(lock, stop, [&] { return !crew.to_enqueue.empty(); })) {
    const Ticket ticket = crew.to_enqueue.top().ticket;
    crew.to_enqueue.pop();
    const Step& step = schedule_.steps[ticket.step];

    // A queue keeps its own order, and what was needed from another site has ended. The rest needs events.
    after.clear();
    for (const auto [needed, lag] : step.needs) {
      const Step& other = schedule_.steps[needed];
      if (ticket.frame - lag < retired_ || other.site != step.site || crew.queues->share_queue(step, other))
        continue;
      const cl::Event& end = progress_of({ticket.frame - lag, needed}).issued.end;
      if (end() != nullptr) after.emplace_back(end);
    }

    const Frame& frame = frame_of(ticket.frame);
    const bool is_spoilt = frame.is_spoilt();
    run_unlocked(lock, ticket.frame, [&] {
      issued = {};
      if (!is_spoilt)
        issued = crew.queues->enqueue(step, ticket.frame, {after.begin(), after.end()}, frame.is_timed,
                                      frame.order->on_device);
    });
    const bool must_wait = step.awaited && issued.end() != nullptr;
    std::swap(progress_of(ticket).issued, issued);
    if (must_wait) {
      crew.to_await.push_back(ticket);
      crew.await_wanted.notify_one();
    } else {
      release(ticket);
    }
  }
}

void Executor::await_device_steps(Crew& crew, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (crew.await_wanted.wait(lock, stop, [&] { return !crew.to_await.empty(); })) {
    const Ticket ticket = crew.to_await.front();
    crew.to_await.pop_front();
    const Timings::Frame stamp = frame_of(ticket.frame).stamp;
    Intervals intervals;
    take_intervals(ticket, intervals);
    run_unlocked(lock, ticket.frame, [&] {
      crew.queues->wait_for(progress_of(ticket).issued);
      record_intervals(crew, stamp, std::exchange(intervals, {}));
    });
    release(ticket);
  }
}

/// When a command has ended, so have those that it waited for.
void Executor::take_intervals(Ticket ticket, Intervals& intervals) {
  for (auto& timed : std::exchange(progress_of(ticket).issued.timed, {}))
    intervals.emplace_back(ticket.step, std::move(timed));
  const Step& step = schedule_.steps[ticket.step];
  for (const auto [needed, lag] : step.needs) {
    const Step& other = schedule_.steps[needed];
    if (lag == 0 && other.site == step.site && !other.awaited)
      take_intervals({ticket.frame, needed}, intervals);
  }
}

void Executor::record_intervals(const Crew& crew, Timings::Frame stamp, const Intervals& intervals) try {
  for (const auto& [index, timed] : intervals) {
    const Step& step = schedule_.steps[index];
    const auto [begin_us, end_us] = crew.queues->interval_us(timed);
    if (timed.call >= 0) {
      timings_.add_call(step.calls[timed.call], stamp, begin_us, end_us, end_us - begin_us);
    } else {
      timings_.add_step(step, stamp, begin_us, end_us);
    }
  }
} catch (const cl::Error&) {
  // A driver that withholds its timestamps costs us a sample, not the frame.
}

}  // namespace marey::detail
