#pragma once

#include <condition_variable>
#include <thread>

#include "scheduler/trace_writer.hpp"

namespace marey::jobs {

/// The file of `--trace`. A thread of its own writes the spans while the job runs, since a long run has more
/// of them than memory holds.
class TraceFile final : public Observer {
 public:
  /// `also` gets each span too, unless it is null.
  TraceFile(std::ostream& out, const std::string& job, std::shared_ptr<Observer> also);

  void record(Span span) override;

  /// Writes the spans so far. Later ones are dropped.
  void stop() { thread_ = {}; }

  /// Stops, completes the file, and returns the share of transfer time that was hidden.
  double finish();

 private:
  void write_while_running(const std::stop_token& stop);

  detail::TraceWriter writer_;
  std::shared_ptr<Observer> also_;
  Trace steps_and_transfers_;

  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::vector<Span> unwritten_;
  bool is_finished_ = false;
  std::jthread thread_;
};

}  // namespace marey::jobs
