#include "scheduler/runtime/executor.hpp"

#include <fmt/core.h>

namespace marey::detail {
namespace {

/// One uploading, one computing, one downloading, and one to absorb the jitter of the threads.
constexpr int frames_in_flight = 4;

}  // namespace

Executor::Executor(std::shared_ptr<Machine> machine, Schedule schedule) try
    : machine_(std::move(machine)),
      schedule_(std::move(schedule)),
      storage_(*machine_, schedule_, (machine_->options.overlap ? frames_in_flight : 1) + 1),
      timings_(schedule_, machine_->options.observer),
      frames_(storage_.ring_size()),
      idle_scratch_(schedule_.steps.size()) {
  for (Frame& frame : frames_) frame.steps.resize(schedule_.steps.size());
  for (const int state : schedule_.states) carries_state_ |= schedule_.source_of(state).lag > 0;
  if (std::ranges::any_of(schedule_.steps,
                          [](const Step& step) { return step.activity != Activity::host; })) {
    queues_.emplace(*machine_, schedule_, storage_);
    for (Enqueuer& enqueuer : enqueuers_) {
      enqueuer.thread = std::jthread(
          [this, &enqueuer](const std::stop_token& stop) { enqueue_device_steps(enqueuer, stop); });
    }
    awaiter_ = std::jthread([this](const std::stop_token& stop) { await_device_steps(stop); });
  }
} catch (const cl::Error& error) {
  throw Error(fmt::format("cannot set up the device: {}; try --placement host", explain(error)));
}

Executor::~Executor() {
  drain();
  machine_->memory->trim();
}

std::shared_future<Results> Executor::submit(std::vector<Block> inputs) {
  std::unique_lock lock(mutex_);
  frame_retired_.wait(lock, [&] { return submitted_ - retired_ < depth(); });
  const std::int64_t number = submitted_;
  lock.unlock();
  storage_.begin_frame(number, std::move(inputs));  // No frame in flight uses this place in the rings.
  lock.lock();

  Frame& frame = frame_of(number);
  frame.results = {};
  frame.error = broken_state_;
  frame.unreleased = static_cast<int>(frame.steps.size());
  for (int step = 0; step < frame.unreleased; ++step) {
    Progress& progress = frame.steps[step];
    progress.released = false;
    progress.issued = {};
    progress.unmet_needs = 0;
    for (const auto [needed, lag] : schedule_.steps[step].needs) {
      const bool met = lag == 1 && (number == retired_ || progress_of({number - 1, needed}).released);
      if (!met) ++progress.unmet_needs;
    }
  }
  ++submitted_;
  for (int step = 0; step < std::ssize(frame.steps); ++step) {
    if (frame.steps[step].unmet_needs == 0) start({number, step}, nullptr);
  }
  return frame.results.get_future().share();
}

std::int64_t Executor::drain() {
  std::unique_lock lock(mutex_);
  frame_retired_.wait(lock, [&] { return retired_ == submitted_; });
  return submitted_;
}

void Executor::rethrow_broken_state() {
  const std::lock_guard lock(mutex_);
  if (broken_state_) std::rethrow_exception(broken_state_);
}

void Executor::forget_failure() {
  const std::lock_guard lock(mutex_);
  broken_state_ = nullptr;
}

PipelineReport Executor::report() const {
  PipelineReport report = timings_.report();
  report.device_memory_bytes = storage_.device_bytes() + (queues_ ? queues_->scratch_bytes() : 0);
  return report;
}

void Executor::start(Ticket ticket, std::optional<Ticket>* next) {
  if (const Activity activity = schedule_.steps[ticket.step].activity; activity != Activity::host) {
    Enqueuer& enqueuer = enqueuers_.at(static_cast<int>(activity) - static_cast<int>(Activity::upload));
    enqueuer.waiting.push(ticket);
    enqueuer.wanted.notify_one();
  } else if (next != nullptr && !*next) {
    *next = ticket;
  } else {
    machine_->threads.post([this, ticket] { run_host_steps(ticket); });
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
    if (frame.error) {
      if (queues_) queues_->finish();  // Skipped steps leave commands that nothing has waited for.
      frame.results.set_exception(frame.error);
      continue;
    }
    Results results;
    for (const int output : schedule_.outputs)
      results.emplace_back(output, storage_.on_host(output, retired_));
    // The frame keeps no share in its results, or their memory could not be recycled.
    std::exchange(frame.results, {}).set_value(std::move(results));
  }
  frame_retired_.notify_all();
}

void Executor::run_unlocked(std::unique_lock<std::mutex>& lock, std::int64_t frame,
                            const std::function<void()>& work) {
  std::exception_ptr error;
  lock.unlock();
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  if (!error) return;

  // State carries the damage into every later frame.
  if (carries_state_) broken_state_ = error;
  for (std::int64_t later = frame; later < (carries_state_ ? submitted_ : frame + 1); ++later) {
    if (!frame_of(later).error) frame_of(later).error = error;
  }
}

void Executor::run_host_steps(Ticket first) {
  std::unique_lock lock(mutex_);
  for (std::optional next = first; next;) {
    const Ticket ticket = *std::exchange(next, std::nullopt);
    if (!frame_of(ticket.frame).error) {
      std::vector<Scratch>& idle = idle_scratch_[ticket.step];
      if (idle.empty()) idle.emplace_back();
      std::pair work{ticket, std::move(idle.back())};
      idle.pop_back();
      run_unlocked(lock, ticket.frame, [this, &work] {
        machine_->threads.admit_posted();
        run_host_task(work.first, work.second);
      });
      idle.push_back(std::move(work.second));
      storage_.end_task(schedule_.steps[ticket.step].tasks.front(), ticket.frame);
    }
    release(ticket, &next);
  }
}

void Executor::run_host_task(Ticket ticket, Scratch& scratch) {
  const int task = schedule_.steps[ticket.step].tasks.front();
  const TaskNode& node = schedule_.graph.tasks[task];
  Progress& progress = progress_of(ticket);
  storage_.begin_task(task, ticket.frame);
  progress.ports.clear();
  for (const int value : node.ports) progress.ports.push_back(storage_.on_host(value, ticket.frame).get());

  HostContext context(scratch);
  const double begin_us = trace_clock_us();
  node.on_host(context, progress.ports.data());
  timings_.add_task(task, ticket.frame, begin_us, trace_clock_us());
}

void Executor::enqueue_device_steps(Enqueuer& enqueuer, const std::stop_token& stop) {
  std::vector<cl::Event> after;
  std::unique_lock lock(mutex_);
  while (enqueuer.wanted.wait(lock, stop, [&] { return !enqueuer.waiting.empty(); })) {
    const Ticket ticket = enqueuer.waiting.top();
    enqueuer.waiting.pop();
    const Step& step = schedule_.steps[ticket.step];

    // A queue keeps its own order; only commands on the other queues need events.
    after.clear();
    for (const auto [needed, lag] : step.needs) {
      if (ticket.frame - lag < retired_ || queues_->share_queue(step, schedule_.steps[needed])) continue;
      const cl::Event& end = progress_of({ticket.frame - lag, needed}).issued.end;
      if (end() != nullptr) after.push_back(end);
    }

    DeviceQueues::Issued issued;
    if (!frame_of(ticket.frame).error) {
      run_unlocked(lock, ticket.frame, [&] {
        issued = queues_->enqueue(step, ticket.frame, after, Timings::samples(ticket.frame));
      });
    }
    const bool must_wait = step.awaited && issued.end() != nullptr;
    progress_of(ticket).issued = std::move(issued);
    if (must_wait) {
      to_await_.push_back(ticket);
      await_wanted_.notify_one();
    } else {
      release(ticket);
    }
  }
}

void Executor::await_device_steps(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (await_wanted_.wait(lock, stop, [&] { return !to_await_.empty(); })) {
    const Ticket ticket = to_await_.front();
    to_await_.pop_front();
    Intervals intervals;
    take_intervals(ticket, intervals);
    run_unlocked(lock, ticket.frame, [&] {
      try {
        progress_of(ticket).issued.end.wait();
      } catch (const cl::Error& error) {
        throw machine_->device->failure(fmt::format("frame {}", ticket.frame), error);
      }
      record_intervals(ticket.frame, std::exchange(intervals, {}));
    });
    release(ticket);
  }
}

/// When a command has ended, so have those that it waited for.
void Executor::take_intervals(Ticket ticket, Intervals& intervals) {
  for (auto& timed : std::exchange(progress_of(ticket).issued.timed, {}))
    intervals.emplace_back(ticket.step, std::move(timed));
  for (const auto [needed, lag] : schedule_.steps[ticket.step].needs) {
    if (lag == 0 && schedule_.steps[needed].activity != Activity::host)
      take_intervals({ticket.frame, needed}, intervals);
  }
}

void Executor::record_intervals(std::int64_t frame, const Intervals& intervals) try {
  for (const auto& [step, timed] : intervals) {
    const auto [begin_us, end_us] = queues_->interval_us(timed);
    if (timed.task >= 0) {
      timings_.add_task(timed.task, frame, begin_us, end_us);
    } else {
      timings_.add_step(schedule_.steps[step], frame, begin_us, end_us);
    }
  }
} catch (const cl::Error&) {
  // A driver that withholds its timestamps costs us a sample, not the frame.
}

}  // namespace marey::detail
