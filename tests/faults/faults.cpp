#include "tests/faults/faults.hpp"

#include <atomic>
#include <fstream>
#include <mutex>
#include <set>
#include <sstream>

#include "tests/faults/quirks.hpp"

namespace {

class Fault {
 public:
  Fault() { set(std::getenv("MAREY_FAULT")); }

  void set(const char* text) {
    const std::lock_guard lock(mutex_);
    function_ = kind_ = "";
    std::istringstream(text != nullptr ? text : "") >> function_ >> calls_left_ >> kind_;
    has_struck = false;
  }

  bool strikes(std::string_view function) {
    const std::lock_guard lock(mutex_);
    if (has_struck) return kind_ == "lost";
    return has_struck = function == function_ && --calls_left_ == 0;
  }

  std::atomic<bool> has_struck = false;

 private:
  std::mutex mutex_;
  std::string function_;
  std::string kind_;
  int calls_left_ = 0;
};

Fault& fault() {
  static Fault one;
  return one;
}

std::atomic<long> live_events = 0;
std::atomic<long> copied_bytes = 0;

cl_int counting(cl_int status, const cl_event* event) {
  if (status == CL_SUCCESS && event != nullptr) ++live_events;
  return status;
}

std::nullptr_t refuse(cl_int* status, cl_int error) {
  if (status != nullptr) *status = error;
  return nullptr;
}

void count_copy(cl_mem buffer, const void* memory, std::size_t bytes) {
  void* own = nullptr;
  clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof own, &own, nullptr);
  if (memory != own) copied_bytes += static_cast<long>(bytes);
}

void log_compilation(cl_program program, const char* options) {
  const char* path = std::getenv("MAREY_BUILD_LOG");
  std::size_t source_bytes = 0;
  if (path != nullptr) clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &source_bytes);
  if (source_bytes > 1) std::ofstream(path, std::ios::app) << source_bytes << " bytes, " << options << '\n';
}

void log_launch(cl_kernel kernel) {
  static const char* const path = std::getenv("MAREY_KERNEL_LOG");
  if (path == nullptr) return;
  static std::mutex mutex;
  static std::set<std::string> logged;
  const std::string name = quirks::name_of(kernel);
  const std::lock_guard lock(mutex);
  if (logged.insert(name).second) std::ofstream(path, std::ios::app) << name << '\n';
}

}  // namespace

extern "C" {

void marey_inject_fault(const char* fault) { ::fault().set(fault); }
bool marey_fault_has_struck() { return fault().has_struck; }
long marey_live_events() { return live_events; }
long marey_copied_bytes() { return copied_bytes; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): Khronos's names are twice as long.

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* user,
                           cl_int* status) {
  if (fault().strikes(__func__)) return refuse(status, CL_DEVICE_NOT_AVAILABLE);
  return LOADERS(clCreateContext)(properties, count, devices, notify, user, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* user) {
  if (fault().strikes(__func__)) return CL_BUILD_PROGRAM_FAILURE;
  log_compilation(program, options);
  return LOADERS(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* memory, cl_int* status) {
  if (fault().strikes(__func__)) return refuse(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (!quirks::allows_buffer(bytes)) return refuse(status, CL_INVALID_BUFFER_SIZE);
  cl_mem buffer = LOADERS(clCreateBuffer)(context, flags, bytes, memory, status);
  quirks::note_buffer(buffer);
  return buffer;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                              const cl_event* after, cl_event* event) {
  if (fault().strikes(__func__)) return CL_OUT_OF_RESOURCES;
  log_launch(kernel);
  if (quirks::skips(kernel)) return clEnqueueMarkerWithWaitList(queue, count, after, event);
  const auto launch = [&] {
    return LOADERS(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count, after,
                                           event);
  };
  return counting(quirks::launch_with_flips(queue, kernel, count, after, launch), event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* memory, cl_uint count, const cl_event* after,
                            cl_event* event) {
  if (fault().strikes(__func__)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  count_copy(buffer, memory, bytes);
  if (quirks::stages_write(count)) copied_bytes += 2 * static_cast<long>(bytes);
  return counting(
      LOADERS(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, memory, count, after, event),
      event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void* memory, cl_uint count, const cl_event* after, cl_event* event) {
  if (fault().strikes(__func__)) return CL_OUT_OF_RESOURCES;
  count_copy(buffer, memory, bytes);
  return counting(
      LOADERS(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, memory, count, after, event), event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, cl_uint count, const cl_event* after,
                           cl_event* event) {
  copied_bytes += static_cast<long>(bytes);
  return counting(
      LOADERS(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, bytes, count, after, event),
      event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, cl_uint count, const cl_event* after, cl_event* event,
                         cl_int* status) {
  if (fault().strikes(__func__)) return refuse(status, CL_MAP_FAILURE);
  quirks::before_map(count, after);
  void* mapped =
      LOADERS(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, bytes, count, after, event, status);
  if (mapped != nullptr) counting(CL_SUCCESS, event);
  return mapped;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* after,
                                   cl_event* event) {
  return counting(LOADERS(clEnqueueMarkerWithWaitList)(queue, count, after, event), event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = LOADERS(clWaitForEvents)(count, events);
  return fault().strikes(__func__) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

cl_int clRetainEvent(cl_event event) { return counting(LOADERS(clRetainEvent)(event), &event); }

cl_int clReleaseEvent(cl_event event) {
  --live_events;
  return LOADERS(clReleaseEvent)(event);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
