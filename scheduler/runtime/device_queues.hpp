#pragma once

#include "scheduler/proof/task_check.hpp"
#include "scheduler/runtime/timings.hpp"

namespace marey::detail {

/// One device's side of an executor: its upload, compute and download queues, and its tasks' launches.
class DeviceQueues {
 public:
  /// The events of an enqueued step.
  struct Issued {
    cl::Event end;
    cl::Buffer mapped_buffer;  ///< If the step is a download that only maps.
    std::size_t mapped_bytes = 0;
    struct Timed {
      int call;  ///< -1 for the step as a whole.
      cl::Event first;
      cl::Event last;
      std::pair<double, double> host_interval_us{};  ///< If the driver's timestamps are of no use.
    };
    std::vector<Timed> timed;
  };

  DeviceQueues(const Machine& machine, Site site, const Work& work, const Schedule& schedule,
               const Storage& storage, Timings& timings);

  /// Enqueues a step behind `after`. Timing its tasks costs events, which triple the cost of a launch.
  /// One thread at a time may call it.
  Issued enqueue(const Step& step, std::int64_t frame, std::vector<cl::Event> after, bool times_tasks,
                 const CallerBuffers& callers);

  void wait_for(const Issued& issued) const;

  /// Whether the two run in the order in which they are enqueued.
  [[nodiscard]] bool share_queue(const Step& a, const Step& b) const;

  /// When a finished command began and ended, on the trace's clock.
  [[nodiscard]] std::pair<double, double> interval_us(const Issued::Timed& timed) const;

  /// Waits until the device has stopped touching the pipeline's memory, whatever has failed.
  void finish() const;

  [[nodiscard]] std::size_t image_bytes() const;

 private:
  struct Queues {
    Queues(const OpenClDevice& device, bool overlap, bool has_timestamps);
    [[nodiscard]] const cl::CommandQueue& of(const Step& step) const;

    cl::CommandQueue compute, upload, download;
  };

  Issued enqueue_transfer(const cl::CommandQueue& queue, const Step& step, std::int64_t frame,
                          const std::vector<cl::Event>& after);
  /// Copies within the device. Returns no event if there is nothing to copy.
  cl::Event enqueue_copy(const cl::CommandQueue& queue, int value, const cl::Buffer& from,
                         const cl::Buffer& to, const std::vector<cl::Event>& after);
  Issued enqueue_tasks(const cl::CommandQueue& queue, const Step& step, std::int64_t frame,
                       std::vector<cl::Event>& after, bool times_tasks);

  /// Only the first launch waits for `after`, which is then cleared.
  Issued::Timed launch_task(const cl::CommandQueue& queue, int task, std::int64_t frame,
                            std::vector<cl::Event>& after, bool needs_first_event, bool needs_last_event);

  /// The host's time once the queue is empty and `after` has ended, if it has to stand in for timestamps.
  [[nodiscard]] double host_stamp_us(const cl::CommandQueue& queue,
                                     const std::vector<cl::Event>& after = {}) const;

  OpenClDevice& device_;
  Site site_;
  const Work& work_;
  const Storage& storage_;
  Timings& timings_;
  bool times_steps_;
  bool has_timestamps_;
  Queues timed_;
  Queues plain_;  ///< For untimed frames, since timestamps make every event slower.
  cl::CommandQueue last_compute_;
  cl::CommandQueue mapping_;
  ScratchImages images_;
  std::map<int, Launches> launches_;  ///< By task.
  std::map<int, TaskCheck> checks_;   ///< By task.
  double clock_offset_us_ = 0;
};

}  // namespace marey::detail
