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
    /// The download of a list that has left out the end, which it expects to be unused.
    struct ShortDownload {
      int value;
      std::size_t bytes;
      cl::Buffer from;
      std::byte* to;
    };
    std::optional<ShortDownload> short_download;
    bool is_copy = false;  ///< An upload that found its value on the device.
    struct Timed {
      Span::Kind kind;
      int call = 0;                      ///< Of a task, a kernel or a launch.
      const KernelId* kernel = nullptr;  ///< Of the last two.
      /// On the host's clock. Where there are events with timestamps, only `begin_us` counts: as a time
      /// before which the work cannot have begun.
      double begin_us = 0, end_us = 0;
      cl::Event first{}, last{};
    };
    std::vector<Timed> timed;
  };
  using TimedSteps = std::vector<std::pair<const Step*, std::vector<Issued::Timed>>>;

  DeviceQueues(const Machine& machine, Site site, const Work& work, const Schedule& schedule,
               const Storage& storage, Timings& timings);

  /// Enqueues a step behind `after`. Timing its tasks costs events, which triple the cost of a launch.
  /// One thread at a time may call it.
  Issued enqueue(const Step& step, std::int64_t frame, std::vector<cl::Event> after, bool times_tasks,
                 const CallerBuffers& callers);

  /// One thread at a time may call it.
  void wait_for(const Step& step, const Issued& issued);

  /// Whether the two run in the order in which they are enqueued.
  [[nodiscard]] bool share_queue(const Step& a, const Step& b) const;

  /// Hands the times of steps that have just ended to the timings. One thread at a time may call it.
  void record(TimedSteps steps, Timings::Frame frame);

  /// Waits until the device has stopped touching the pipeline's memory, whatever has failed.
  void finish() const;

  [[nodiscard]] std::size_t image_bytes() const;
  [[nodiscard]] std::size_t launch_count() const;  ///< Of one frame.

 private:
  struct Queues {
    Queues(const OpenClDevice& device, bool overlap, int compute_queues, bool has_timestamps);
    [[nodiscard]] const cl::CommandQueue& of(const Step& step) const;

    std::vector<cl::CommandQueue> compute;
    cl::CommandQueue upload, download;
  };

  Issued enqueue_transfer(const cl::CommandQueue& queue, const Step& step, std::int64_t frame,
                          const std::vector<cl::Event>& after);
  /// Copies within the device. Returns no event if there is nothing to copy.
  cl::Event enqueue_copy(const cl::CommandQueue& queue, int value, const cl::Buffer& from,
                         const cl::Buffer& to, const std::vector<cl::Event>& after);
  Issued enqueue_tasks(const cl::CommandQueue& queue, const Step& step, std::int64_t frame,
                       std::vector<cl::Event>& after, bool times_tasks);

  struct WantedEvents {
    bool first, last, all;
  };

  /// Only the first launch waits for `after`, which is then cleared. A trace's details go to `launched`.
  Issued::Timed launch_task(const cl::CommandQueue& queue, const Step& step, int call, std::int64_t frame,
                            std::vector<cl::Event>& after, WantedEvents wanted,
                            std::vector<Issued::Timed>& launched);

  void wait_for_end(const Step& step, const cl::Event& end);
  void complete_download(const Issued::ShortDownload& download);

  void read_timestamps(TimedSteps& steps);

  /// The host's time. If that has to stand in for timestamps, this waits for the queue and for `after`.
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
  std::vector<cl::CommandQueue> last_compute_;  ///< The timed or the plain one, by `Step::queue`.
  cl::CommandQueue mapping_;
  std::map<int, ScratchImages> images_;                 ///< By `Step::queue`.
  std::map<int, Launches> launches_;                    ///< By task.
  std::map<int, TaskCheck> checks_;                     ///< By task.
  std::map<int, std::atomic<std::size_t>> list_bytes_;  ///< By value: how much of a large list to download.
  std::map<const Step*, std::pair<double, double>> waits_us_;  ///< The last two.
  double clock_offset_us_ = 0;
};

}  // namespace marey::detail
