// The exchange of `cl_mem` with a caller who gave the engine a queue.
#pragma once

#include <deque>

#include "scheduler/runtime/machine.hpp"

namespace marey::detail {

/// One frame's inputs and outputs on the device.
struct CallerBuffers {
  struct Entry {
    cl::Buffer buffer;
    bool is_accessible;  ///< Its flags allow what kernels do with the value.
    bool has_slack;      ///< It has `block_slack` bytes after the value.
  };

  std::map<int, Entry> by_value;
  cl::CommandQueue queue;
  cl::Event
      ready;  ///< Ends with the commands that the caller enqueued before the frame. Null without a queue.
};

/// One pipeline's use of the caller's queue.
class CallerQueue {
 public:
  CallerQueue(const Machine& machine, const Work& work) : machine_(machine), work_(work) {}

  /// Checks the buffers that the caller gave, adds one for each other device output, and marks the queue.
  CallerBuffers prepare(const std::map<int, void*>& given);

  /// The memory of the buffers that it keeps for outputs. Any thread may call this.
  [[nodiscard]] std::size_t pooled_bytes() const { return pooled_bytes_; }

 private:
  [[nodiscard]] CallerBuffers::Entry checked(int value, const std::map<int, void*>& given) const;
  cl::Buffer take_unused(int output);

  const Machine& machine_;
  const Work& work_;
  std::map<int, std::deque<cl::Buffer>> pools_;  ///< By output, the oldest first.
  std::atomic<std::size_t> pooled_bytes_ = 0;
};

}  // namespace marey::detail
