#pragma once

#include <condition_variable>
#include <deque>
#include <queue>
#include <thread>

#include "scheduler/runtime/device_queues.hpp"
#include "scheduler/runtime/timings.hpp"

namespace marey::detail {

/// Runs the steps of several frames at once, each as soon as the steps that it needs are released.
///
/// Host steps run on the engine's threads. Each device queue has a thread that enqueues its steps and
/// releases each at once, since the device keeps their order through events; so a frame of many launches
/// holds up no transfer. Another waits for the commands whose end the host must see. None is a TBB
/// worker, so no worker ever blocks on the device.
class Executor {
 public:
  Executor(std::shared_ptr<Machine> machine, Schedule schedule);
  ~Executor();

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] int depth() const { return storage_.ring_size() - 1; }
  Machine& machine() { return *machine_; }
  Storage& storage() { return storage_; }

  std::shared_future<Results> submit(std::vector<Block> inputs);

  /// Finishes the frames in flight, and returns the number of the next.
  std::int64_t drain();

  void rethrow_broken_state();
  void forget_failure();

  [[nodiscard]] PipelineReport report() const;

 private:
  struct Ticket {
    std::int64_t frame;
    int step;
    friend auto operator<=>(Ticket, Ticket) = default;
  };
  using Scratch = std::vector<std::vector<std::byte>>;
  struct Progress {
    int unmet_needs = 0;
    bool released = false;
    DeviceQueues::Issued issued;
    std::vector<std::byte*> ports;
  };
  struct Frame {
    std::vector<Progress> steps;
    int unreleased = 0;
    std::promise<Results> results;
    std::exception_ptr error;
  };

  struct Enqueuer {
    std::priority_queue<Ticket, std::vector<Ticket>, std::greater<>> waiting;
    std::condition_variable_any wanted;
    std::jthread thread;
  };

  Frame& frame_of(std::int64_t frame) { return frames_[frame % std::ssize(frames_)]; }
  Progress& progress_of(Ticket ticket) { return frame_of(ticket.frame).steps[ticket.step]; }

  // These need the lock. `next`, if given, takes one host step for the calling thread to run itself.
  void start(Ticket ticket, std::optional<Ticket>* next);
  void release(Ticket ticket, std::optional<Ticket>* next = nullptr);
  void retire_finished_frames();
  void run_unlocked(std::unique_lock<std::mutex>& lock, std::int64_t frame,
                    const std::function<void()>& work);

  void run_host_steps(Ticket first);
  void run_host_task(Ticket ticket, Scratch& scratch);
  void enqueue_device_steps(Enqueuer& enqueuer, const std::stop_token& stop);
  void await_device_steps(const std::stop_token& stop);

  // Reading timestamps is slow, so it happens outside the lock.
  using Intervals = std::vector<std::pair<int, DeviceQueues::Issued::Timed>>;
  void take_intervals(Ticket ticket, Intervals& intervals);
  void record_intervals(std::int64_t frame, const Intervals& intervals);

  std::shared_ptr<Machine> machine_;
  Schedule schedule_;
  Storage storage_;
  std::optional<DeviceQueues> queues_;
  Timings timings_;
  bool carries_state_ = false;

  std::mutex mutex_;
  std::vector<Frame> frames_;
  std::vector<std::vector<Scratch>> idle_scratch_;  ///< By step: as many as have ever run at once.
  std::int64_t submitted_ = 0;
  std::int64_t retired_ = 0;
  std::exception_ptr broken_state_;
  std::deque<Ticket> to_await_;
  std::condition_variable frame_retired_;
  std::condition_variable_any await_wanted_;
  std::array<Enqueuer, 3> enqueuers_;  ///< Upload, compute and download.
  std::jthread awaiter_;
};

}  // namespace marey::detail
