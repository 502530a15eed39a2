// One run of a task's two bodies on the same inputs, and what it shows.
#pragma once

#include "scheduler/runtime/launches.hpp"

namespace marey::detail {

class Trial {
 public:
  /// Reads the inputs that `frame` has on the device. All that writes them must be in `queue`, or have ended.
  Trial(const Machine& machine, const Work& work, const Storage& storage, Step::Call call,
        const Launches& launches, const cl::CommandQueue& queue, std::int64_t frame);

  /// Calls `launch`, which enqueues the task, and compares its results with the host's.
  CheckResult run(const std::function<void()>& launch);

  /// Gives the frame the host's results in place of the device's.
  void overwrite_outputs() const;

  /// Runs the task on a test pattern in place of its images, in buffers of its own.
  CheckResult run_on_pattern(int seed);

 private:
  struct Port {
    const ValueNode* value;
    cl::Buffer buffer;
    Block block;             ///< An input, or the host's result.
    std::size_t begin, end;  ///< The bytes that the device's part of the task reads or writes.
  };

  [[nodiscard]] std::span<const Port> outputs() const { return std::span(ports_).subspan(task_.input_count); }

  void read(const Port& port, std::byte* memory) const;
  [[nodiscard]] std::vector<std::pair<cl::Buffer, std::size_t>> written_buffers() const;
  void mark_device_memory() const;
  void bind_ports() const;
  void enqueue(const Launches::Launch& launch) const;
  [[nodiscard]] bool run_on_host() const;
  [[nodiscard]] bool inputs_have_content() const;
  [[nodiscard]] bool outputs_have_content() const;
  [[nodiscard]] KernelSet find_idle_kernels() const;
  void judge(CheckResult& result) const;

  const TaskNode& task_;
  const Launches& launches_;
  const std::vector<Launches::Launch>& of_frame_;
  OpenClDevice& device_;
  const cl::CommandQueue& queue_;
  int threads_;
  bool is_first_frame_;
  std::vector<Port> ports_;
};

}  // namespace marey::detail
