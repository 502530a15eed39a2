#pragma once

#include "scheduler/runtime/storage.hpp"

namespace marey::detail {

/// The device side of a pipeline: its upload, compute and download queues, and every launch of every
/// device task, bound once for each place in the storage's rings.
class DeviceQueues {
 public:
  /// What enqueuing a step leaves behind.
  struct Issued {
    cl::Event end;
    struct Timed {
      int task;  ///< -1 for the step as a whole.
      cl::Event first;
      cl::Event last;
    };
    std::vector<Timed> timed;
  };

  DeviceQueues(const Machine& machine, const Schedule& schedule, const Storage& storage);

  /// Enqueues a step behind `after`. Timing its tasks costs events, which double the cost of a launch.
  Issued enqueue(const Step& step, std::int64_t frame, const std::vector<cl::Event>& after, bool times_tasks);

  [[nodiscard]] bool share_queue(const Step& a, const Step& b) const;

  /// When a finished command began and ended, on the trace's clock.
  [[nodiscard]] std::pair<double, double> interval_us(const Issued::Timed& timed) const;

  /// Waits until the device has stopped touching the pipeline's memory, whatever has failed.
  void finish() const;

  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

 private:
  struct Launch {
    cl::Kernel kernel;
    cl::NDRange global;
    cl::NDRange local;
  };
  struct Recording {
    std::vector<cl::Memory> scratch;
    std::vector<std::vector<Launch>> launches;  ///< By place in the ring.
  };
  class Recorder;

  void record(int task);
  [[nodiscard]] const cl::CommandQueue& queue_of(const Step& step) const;
  Issued enqueue_transfer(const Step& step, std::int64_t frame, const std::vector<cl::Event>& after);
  Issued enqueue_tasks(const Step& step, std::int64_t frame, const std::vector<cl::Event>& after,
                       bool times_tasks);

  OpenClDevice& device_;
  const Schedule& schedule_;
  const Storage& storage_;
  cl::CommandQueue compute_;
  cl::CommandQueue upload_;
  cl::CommandQueue download_;
  std::vector<Recording> recordings_;  ///< By task.
  std::size_t scratch_bytes_ = 0;
  bool times_steps_;
  double clock_offset_us_ = 0;
};

}  // namespace marey::detail
