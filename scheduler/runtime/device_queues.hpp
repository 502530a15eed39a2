#pragma once

#include "scheduler/runtime/launches.hpp"
#include "scheduler/runtime/timings.hpp"

namespace marey::detail {

/// One device's side of an executor: its upload, compute and download queues, and its tasks' launches.
class DeviceQueues {
 public:
  /// What enqueuing a step leaves behind.
  struct Issued {
    cl::Event end;
    cl::Buffer mapped_buffer;  ///< If the step is a download that only maps.
    void* mapped = nullptr;
    struct Timed {
      int call;  ///< -1 for the step as a whole.
      cl::Event first;
      cl::Event last;
    };
    std::vector<Timed> timed;
  };

  DeviceQueues(const Machine& machine, Site site, const Work& work, const Schedule& schedule,
               const Storage& storage, Timings& timings);

  /// Enqueues a step behind `after`. Timing its tasks costs events, which double the cost of a launch.
  Issued enqueue(const Step& step, std::int64_t frame, const std::vector<cl::Event>& after, bool times_tasks);

  void wait_for(const Issued& issued) const;

  [[nodiscard]] bool share_queue(const Step& a, const Step& b) const;

  /// When a finished command began and ended, on the trace's clock.
  [[nodiscard]] std::pair<double, double> interval_us(const Issued::Timed& timed) const;

  /// Waits until the device has stopped touching the pipeline's memory, whatever has failed.
  void finish() const;

  [[nodiscard]] std::size_t scratch_bytes() const;

 private:
  [[nodiscard]] const cl::CommandQueue& queue_of(const Step& step) const;
  Issued enqueue_transfer(const Step& step, std::int64_t frame, const std::vector<cl::Event>& after,
                          bool is_timed);
  Issued enqueue_tasks(const Step& step, std::int64_t frame, const std::vector<cl::Event>& after,
                       bool times_tasks);

  OpenClDevice& device_;
  Site site_;
  const Work& work_;
  const Storage& storage_;
  Timings& timings_;
  cl::CommandQueue compute_;
  cl::CommandQueue upload_;
  cl::CommandQueue download_;
  cl::CommandQueue unmapping_;
  std::map<int, Launches> launches_;  ///< By task.
  bool times_steps_;
  double clock_offset_us_ = 0;
};

}  // namespace marey::detail
