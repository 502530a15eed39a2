#include "scheduler/opencl/api.hpp"

#include <fmt/core.h>

#include <mutex>

namespace marey {
namespace {

const char* meaning(cl_int code) {
  switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
      return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device ran out of resources or faulted";
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the device cannot run work-groups of this size";
    case CL_INVALID_BUILD_OPTIONS:
      return "the compiler does not take these options";
    case CL_INVALID_KERNEL_NAME:
      return "the program has no such kernel";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_KERNEL_ARGS:
      return "the arguments do not fit the kernel";
    default:
      return "the driver refused";
  }
}

}  // namespace

DeviceInfo detail::describe(const cl::Device& device, int index) {
  const auto type = device.getInfo<CL_DEVICE_TYPE>();
  return {.index = index,
          .name = device.getInfo<CL_DEVICE_NAME>(),
          .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
          .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
          .driver = device.getInfo<CL_DRIVER_VERSION>(),
          .type = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceType::gpu
                  : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu
                                                     : DeviceType::other,
          .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
          .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE};
}

std::string detail::explain(const cl::Error& error) {
  return fmt::format("{} (OpenCL error {} in {})", meaning(error.err()), error.err(), error.what());
}

std::vector<cl::Device> detail::all_devices(std::vector<std::string>& notes) {
  // Drivers start up on the first query, and not all of them can do so on two threads at once.
  static std::mutex first_query;
  const std::lock_guard lock(first_query);

  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    platforms.clear();  // The loader reports having no driver as an error.
  }
  if (platforms.empty()) notes.emplace_back("no OpenCL driver is installed, or none could be loaded");

  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    const std::string name = platform.getInfo<CL_PLATFORM_NAME>();
    std::vector<cl::Device> found;
    try {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
    } catch (const cl::Error& error) {
      notes.push_back(fmt::format("{}: {}", name, explain(error)));
      continue;
    }
    if (found.empty()) {
      const char* hint =
          name == "rusticl" ? "; set RUSTICL_ENABLE to your driver, such as radeonsi or iris" : "";
      notes.push_back(fmt::format("the platform {} offers no device{}", name, hint));
    }
    devices.insert(devices.end(), found.begin(), found.end());
  }
  return devices;
}

DeviceList list_devices() {
  DeviceList list;
  for (const cl::Device& device : detail::all_devices(list.notes)) {
    list.devices.push_back(detail::describe(device, static_cast<int>(list.devices.size())));
  }
  return list;
}

}  // namespace marey
