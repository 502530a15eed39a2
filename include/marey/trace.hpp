#pragma once

#include <cstdint>
#include <iosfwd>
#include <mutex>
#include <string>
#include <vector>

namespace marey {

enum class Activity { host, upload, compute, download };

/// One timed piece of work. Host and device times are on one clock, that of `trace_clock_us`.
struct Span {
  enum class Kind {
    task,      ///< On the host thread that began it, or from its first kernel to its last.
    worker,    ///< Another thread's share of a host task.
    step,      ///< A run of device tasks that were enqueued together.
    kernel,    ///< One launch, as the device ran it.
    launch,    ///< The host's call that enqueued it.
    transfer,  ///< Between the host and a device.
    decoding,
    writing,
    other,  ///< Work outside any graph, or a copy within a device.
  };

  std::string name;
  Activity activity = Activity::host;
  std::string lane;  ///< The thread or queue.
  std::int64_t frame = 0;
  double begin_us = 0;
  double end_us = 0;
  std::size_t bytes = 0;  ///< Of a transfer.
  Kind kind = Kind::task;
};

double trace_clock_us();

/// Receives all work, from several threads at once. Timing single kernels slows a device's queue, so on a
/// fast device its tasks and kernels come from only some of the frames. All other kinds come from every
/// frame.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void record(Span span) = 0;
};

/// Writes Chrome trace events, which Perfetto opens. Each named run shows as a process.
void write_trace(std::ostream& out, const std::vector<std::pair<std::string, std::vector<Span>>>& runs);

/// An observer that stores every span.
class Trace : public Observer {
 public:
  void record(Span span) override;

  [[nodiscard]] std::vector<Span> spans() const;

  /// The share of transfer time during which a task was running on the device; 0 with no transfers.
  [[nodiscard]] double hidden_transfer_share() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Span> spans_;
};

}  // namespace marey
