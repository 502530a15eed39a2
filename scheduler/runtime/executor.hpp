#pragma once

#include <condition_variable>
#include <deque>
#include <queue>
#include <thread>

#include "scheduler/runtime/device_queues.hpp"
#include "scheduler/runtime/frame_request.hpp"

namespace marey::detail {

/// One uploading, one computing, one downloading, and one to absorb the jitter of the threads.
inline constexpr int frames_in_flight = 4;

/// Runs one assignment: the steps of several frames at once, each as soon as those it needs are released.
///
/// Host steps run on the engine's threads. Each device has a thread that enqueues its steps and releases each
/// at once, since the device keeps their order through events. It is one thread because drivers are slower
/// for several. Another waits for the commands whose end the host must see. Neither is a TBB worker, so no
/// worker ever blocks on a device.
class Executor {
 public:
  /// Is called for all frames except dry runs, with the executor's lock held.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void frame_began() = 0;
    virtual void frame_ended() = 0;
    /// Takes a `DeviceFault`. The frames in flight end without results, and the executor takes no more.
    virtual void device_failed(const std::exception_ptr& fault) = 0;
  };

  Executor(Machine& machine, const Work& work, const Assignment& assignment, Timings& timings,
           Listener& listener);
  ~Executor();

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] std::size_t device_bytes() const;
  [[nodiscard]] int in_flight();

  /// Waits for room. Leaves the request untouched if a device has failed.
  void submit(const std::shared_ptr<FrameRequest>& request);
  void drain();

  /// Reads the carried state after the latest successful frame, while other frames are in flight, and returns
  /// the number of the next request. Returns nothing if no frame has ended since `write_states`.
  std::optional<std::int64_t> read_states(States& states);
  /// No frame may be in flight.
  void write_states(const States& states);

  /// What a task threw, if that has left the state invalid. Every later frame fails with it.
  [[nodiscard]] std::exception_ptr broken_state();
  void set_broken_state(std::exception_ptr error);

 private:
  struct StepId {
    std::int64_t frame;
    int step;
    friend auto operator<=>(StepId, StepId) = default;
  };
  struct Progress {
    int unmet_needs = 0;
    bool released = false;
    DeviceQueues::Issued issued;
    std::vector<std::byte*> ports;
  };
  struct Frame {
    std::vector<Progress> steps;
    int unreleased = 0;
    std::shared_ptr<FrameRequest> request;
    Timings::Frame stamp;
    bool is_timed = false;
    std::exception_ptr error;
    bool is_abandoned = false;  ///< A device failed, so it will be redone.
    [[nodiscard]] bool is_cancelled() const { return error || is_abandoned; }
  };
  /// Transfers sort first, so that a frame of many launches does not hold them up.
  struct QueuedStep {
    bool is_compute;
    StepId id;
    friend auto operator<=>(QueuedStep, QueuedStep) = default;
  };
  struct DeviceThreads {
    std::optional<DeviceQueues> queues;
    std::priority_queue<QueuedStep, std::vector<QueuedStep>, std::greater<>> to_enqueue;
    std::deque<StepId> to_await;
    std::condition_variable_any enqueue_wanted, await_wanted;
    std::jthread enqueuer, awaiter;
  };

  /// Runs at the rate of the wall clock divided by the number of host tasks at work, so that each task's
  /// reading is its fair share of the host.
  struct HostClock {
    double shared_us = 0;
    double wall_us = 0;
    int running = 0;
    double advance(double now_us, int change);
  };

  Frame& frame_of(std::int64_t frame) { return frames_[frame % std::ssize(frames_)]; }
  Progress& progress_of(StepId id) { return frame_of(id.frame).steps[id.step]; }

  // These need the lock. `next`, if given, takes one host step for the calling thread to run itself.
  void start(StepId id, std::optional<StepId>* next);
  void release(StepId id, std::optional<StepId>* next = nullptr);
  void retire_finished_frames();
  void answer(Frame& frame);
  void fail_from(std::int64_t frame, const std::exception_ptr& error);
  template <class Job>
  void run_unlocked(std::unique_lock<std::mutex>& lock, std::int64_t frame, const Job& job);

  void run_host_steps(StepId first);
  void run_host_task(std::unique_lock<std::mutex>& lock, StepId id);
  void enqueue_device_steps(DeviceThreads& device, const std::stop_token& stop);
  void await_device_steps(DeviceThreads& device, const std::stop_token& stop);

  // Reading timestamps is slow, so it happens outside the lock.
  using Intervals = DeviceQueues::TimedSteps;
  void take_intervals(StepId id, Intervals& intervals);

  Machine& machine_;
  const Work& work_;
  Timings& timings_;
  Listener& listener_;
  Schedule schedule_;
  Storage storage_;

  std::mutex mutex_;
  std::vector<Frame> frames_;
  std::vector<std::vector<Scratch>> idle_scratch_;  ///< By step: as many as have ever run at once.
  std::int64_t submitted_ = 0;
  std::int64_t retired_ = 0;
  struct FinishedFrame {
    std::int64_t frame;
    std::int64_t request;
  };
  std::optional<FinishedFrame> last_good_;
  std::exception_ptr broken_state_;
  bool has_failed_ = false;
  double us_between_traced_frames_ = 0;
  double last_timed_us_ = 0, last_retired_us_ = 0, idle_since_timed_us_ = 0;
  std::condition_variable frame_retired_;

  std::mutex host_clock_mutex_;
  HostClock host_clock_;

  std::map<Site, DeviceThreads> devices_;
};

}  // namespace marey::detail
