// What faults.cpp needs of quirks.cpp.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <functional>
#include <string>

/// The loader's function of this name.
#define LOADERS(function)                                                                        \
  [] {                                                                                           \
    static const auto real = reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                 \
  }()

namespace quirks {

std::string name_of(cl_kernel kernel);

[[nodiscard]] bool allows_buffer(std::size_t bytes);
void note_buffer(cl_mem buffer);

[[nodiscard]] bool skips(cl_kernel kernel);
/// Calls `launch`, and damages what it wrote if the kernel is to have flipped bits.
cl_int launch_with_flips(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* after,
                         const std::function<cl_int()>& launch);

[[nodiscard]] bool stages_write(cl_uint events);
void before_map(cl_uint count, const cl_event* after);

}  // namespace quirks
