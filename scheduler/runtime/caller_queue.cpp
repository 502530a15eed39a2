#include "scheduler/runtime/caller_queue.hpp"

#include <fmt/format.h>

namespace marey::detail {

CallerBuffers::Entry CallerQueue::checked(int value, const std::map<int, void*>& given) const {
  const ValueNode& node = work_.graph.values[value];
  const bool is_input = node.origin == Origin::input;
  const auto error = [&](const std::string& cause) {
    return UsageError(
        fmt::format("the cl_mem for {} '{}' {}", is_input ? "input" : "output", node.name, cause));
  };
  if (machine_.options.queue == nullptr) throw error("cannot be used: the engine was given no queue");
  auto* const handle = static_cast<cl_mem>(given.at(value));
  cl_mem_object_type type = 0;
  if (handle == nullptr ||
      clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, nullptr) != CL_SUCCESS ||
      type != CL_MEM_OBJECT_BUFFER)
    throw error("is not an OpenCL buffer");

  const cl::Buffer buffer(handle, true);
  if (buffer.getInfo<CL_MEM_CONTEXT>()() != machine_.at(callers_site).opencl->context()())
    throw error("belongs to another context than the engine's queue");
  const std::size_t bytes = buffer.getInfo<CL_MEM_SIZE>();
  if (bytes < node.bytes) throw error(fmt::format("has {} bytes, but needs {}", bytes, node.bytes));
  for (const auto& [other, memory] : given) {
    if (!is_input && other != value && memory == handle)
      throw error(fmt::format("is also given for '{}'", work_.graph.values[other].name));
  }
  // Kernels may read back what they write to an output.
  const cl_mem_flags forbidden = is_input ? CL_MEM_WRITE_ONLY : CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  return {buffer, (buffer.getInfo<CL_MEM_FLAGS>() & forbidden) == 0, bytes >= node.bytes + block_slack};
}

cl::Buffer CallerQueue::take_unused(int output) {
  // The caller may have retained a buffer, as wrapping it in a `cv::UMat` does. Only its reference count
  // shows that.
  std::deque<cl::Buffer>& pool = pools_[output];
  for (const cl::Buffer& buffer : pool) {
    if (buffer.getInfo<CL_MEM_REFERENCE_COUNT>() == 1) return buffer;
  }
  constexpr std::size_t max_pooled = 16;
  const std::size_t bytes = work_.graph.values[output].bytes;
  pool.push_back(machine_.at(callers_site).opencl->make_buffer(bytes));
  if (pool.size() > max_pooled) {
    pool.pop_front();
  } else {
    pooled_bytes_ += bytes;
  }
  return pool.back();
}

CallerBuffers CallerQueue::prepare(const std::map<int, void*>& given) try {
  CallerBuffers buffers;
  for (const auto& entry : given) buffers.by_value[entry.first] = checked(entry.first, given);
  for (const int output : work_.device_outputs) {
    if (!buffers.by_value.contains(output)) buffers.by_value[output] = {take_unused(output), true, true};
  }
  if (buffers.by_value.empty()) return buffers;

  // This comes last, so that it also follows the caller's commands on a recycled buffer.
  buffers.queue = machine_.callers_queue;
  buffers.queue.enqueueMarkerWithWaitList(nullptr, &buffers.ready);
  buffers.queue.flush();
  return buffers;
} catch (const cl::Error& error) {
  throw machine_.at(callers_site).opencl->failure("taking a frame's buffers", error);
}

}  // namespace marey::detail
