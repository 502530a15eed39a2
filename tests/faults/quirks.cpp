// Drivers that report no error, and yet do not do what they are asked, or not in the usual way.
#include "tests/faults/quirks.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <vector>

#include "tests/faults/faults.hpp"

namespace quirks {
namespace {

struct State {
  State() { set(std::getenv("MAREY_QUIRK")); }
  void set(const char* text) {
    kind = subject = "";
    std::istringstream(text != nullptr ? text : "") >> kind >> subject;
  }

  std::mutex mutex;
  std::string kind, subject;
  std::set<cl_mem> buffers;
  std::map<cl_kernel, std::map<cl_uint, cl_mem>> arguments;
};

State& state() {
  static State& one = *new State;  // Drivers call on it while the program ends.
  return one;
}

bool is(const char* kind) {
  const std::lock_guard lock(state().mutex);
  return state().kind == kind;
}

std::string subject() {
  const std::lock_guard lock(state().mutex);
  return state().subject;
}

std::atomic<long> stalls = 0;
thread_local bool launches_kernels = false;

/// The top bit of a fraction if the word looks like a float, and otherwise its lowest 1, so that an index
/// stays in range.
std::uint32_t flipped(std::uint32_t word) {
  const float size = std::abs(std::bit_cast<float>(word));
  return size > 1e-20F && size < 1e20F ? word ^ 1U << 22 : word == 0 ? 2 : word & (word - 1);
}

std::vector<std::uint32_t> words_of(cl_command_queue queue, cl_mem buffer) {
  std::size_t bytes = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  std::vector<std::uint32_t> words(bytes / 4);
  LOADERS(clEnqueueReadBuffer)
  (queue, buffer, CL_TRUE, 0, 4 * words.size(), words.data(), 0, nullptr, nullptr);
  return words;
}

cl_int answer(const void* value, std::size_t bytes, std::size_t room, void* to, std::size_t* size) {
  if (size != nullptr) *size = bytes;
  if (to == nullptr) return CL_SUCCESS;
  if (room < bytes) return CL_INVALID_VALUE;
  std::memcpy(to, value, bytes);
  return CL_SUCCESS;
}

}  // namespace

std::string name_of(cl_kernel kernel) {
  std::array<char, 256> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return name.data();
}

bool allows_buffer(std::size_t bytes) { return !is("radeon") || bytes <= std::stoull(subject()) / 4; }

void note_buffer(cl_mem buffer) {
  const std::lock_guard lock(state().mutex);
  if (state().kind == "flip") state().buffers.insert(buffer);
}

bool skips(cl_kernel kernel) {
  launches_kernels = true;
  return is("skip") && (subject().empty() || subject() == name_of(kernel));
}

cl_int launch_with_flips(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* after,
                         const std::function<cl_int()>& launch) {
  if (!is("flip") || subject() != name_of(kernel)) return launch();
  std::unique_lock lock(state().mutex);
  const std::map<cl_uint, cl_mem> arguments = state().arguments[kernel];
  lock.unlock();
  if (count > 0) LOADERS(clWaitForEvents)(count, after);
  std::map<cl_mem, std::vector<std::uint32_t>> before;
  for (const auto& [index, buffer] : arguments) before[buffer] = words_of(queue, buffer);

  // The launch's event would end before the damage is done, so the launch waits here.
  const cl_int status = launch();
  for (const auto& [buffer, earlier] : before) {
    std::vector<std::uint32_t> words = words_of(queue, buffer);
    if (words == earlier) continue;
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] = words[i] == earlier[i] ? words[i] : flipped(words[i]);
    LOADERS(clEnqueueWriteBuffer)
    (queue, buffer, CL_TRUE, 0, 4 * words.size(), words.data(), 0, nullptr, nullptr);
  }
  clFinish(queue);
  return status;
}

bool stages_write(cl_uint events) { return events == 0 && is("intel"); }

void before_map(cl_uint count, const cl_event* after) {
  if (!is("intel")) return;
  if (count > 0) LOADERS(clWaitForEvents)(count, after);
  stalls += launches_kernels ? 1 : 0;
}

}  // namespace quirks

extern "C" {

void marey_set_quirk(const char* quirk) {
  const std::lock_guard lock(quirks::state().mutex);
  quirks::state().set(quirk);
}

long marey_stalls() { return quirks::stalls; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): Khronos's names are twice as long.

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (quirks::is("abort")) {
    std::fputs("the driver gives up\n", stderr);
    std::abort();
  }
  while (quirks::is("hang")) pause();
  return LOADERS(clGetPlatformIDs)(room, platforms, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* to, size_t* size) {
  const auto text = [&](const std::string& value) {
    return quirks::answer(value.c_str(), value.size() + 1, room, to, size);
  };
  const auto number = [&](cl_ulong value) { return quirks::answer(&value, sizeof value, room, to, size); };
  if (quirks::is("clover") && name == CL_DEVICE_OPENCL_C_VERSION) return text("OpenCL C 1.1 ");
  if (quirks::is("radeon")) {
    constexpr cl_device_info board_name_amd = 0x4038;
    if (name == CL_DEVICE_NAME) return text("gfx1030");
    if (name == board_name_amd) return text("AMD Radeon RX 6800");
    if (name == CL_DEVICE_VENDOR) return text("Advanced Micro Devices, Inc.");
    if (name == CL_DEVICE_EXTENSIONS) return text("cl_amd_device_attribute_query");
    if (name == CL_DEVICE_TYPE) return number(CL_DEVICE_TYPE_GPU);
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE) return number(std::stoull(quirks::subject()));
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) return number(std::stoull(quirks::subject()) / 4);
    if (const cl_bool no = CL_FALSE; name == CL_DEVICE_HOST_UNIFIED_MEMORY)
      return quirks::answer(&no, sizeof no, room, to, size);
  }
  return LOADERS(clGetDeviceInfo)(device, name, room, to, size);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* to, size_t* size) {
  if (quirks::is("slow-clock")) {
    cl_ulong time = 0;
    LOADERS(clGetEventProfilingInfo)(event, name, sizeof time, &time, nullptr);
    time -= time / 100;
    return quirks::answer(&time, sizeof time, room, to, size);
  }
  const cl_ulong constant = name - CL_PROFILING_COMMAND_QUEUED;
  return quirks::is("stopped-clock") ? quirks::answer(&constant, sizeof constant, room, to, size)
                                     : LOADERS(clGetEventProfilingInfo)(event, name, room, to, size);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  if (quirks::is("flip")) {
    const std::lock_guard lock(quirks::state().mutex);
    auto& arguments = quirks::state().arguments[kernel];
    arguments.erase(index);
    cl_mem buffer = nullptr;
    if (value != nullptr && bytes == sizeof(void*)) std::memcpy(&buffer, value, bytes);
    if (quirks::state().buffers.contains(buffer)) arguments[index] = buffer;
  }
  return LOADERS(clSetKernelArg)(kernel, index, bytes, value);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = LOADERS(clCreateKernel)(program, name, status);
  const std::lock_guard lock(quirks::state().mutex);
  quirks::state().arguments.erase(kernel);  // An earlier kernel may have had this address.
  return kernel;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
