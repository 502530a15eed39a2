#include "scheduler/opencl/api.hpp"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <utility>

#include "scheduler/opencl/driver_trial.hpp"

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

/// ROCm gives the architecture as the device's name, and the card's own name through an extension.
void name_by_board(const cl::Device& device, DeviceInfo& info) {
  constexpr cl_device_info board_name_amd = 0x4038;
  std::array<char, 256> board{};
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_amd_device_attribute_query") != std::string::npos &&
      clGetDeviceInfo(device(), board_name_amd, board.size() - 1, board.data(), nullptr) == CL_SUCCESS &&
      board[0] != 0) {
    info.architecture = std::exchange(info.name, board.data());
  }
}

std::string why_unusable(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  if (version.starts_with("OpenCL C 1.0") || version.starts_with("OpenCL C 1.1"))
    return fmt::format("it offers {}, and Marey needs 1.2", version.substr(0, 12));
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) return "its driver has no compiler";
  return device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE ? "its driver says that it is not available" : "";
}

DeviceList list_in_this_process() {
  DeviceList list;
  for (const cl::Device& device : detail::all_devices(list.notes)) {
    const int index = static_cast<int>(list.devices.size());
    try {
      list.devices.push_back(detail::describe(device, index));
    } catch (const cl::Error& error) {
      list.devices.push_back(
          {.index = index, .name = "a nameless device", .why_unusable = detail::explain(error)});
    }
  }
  return list;
}

}  // namespace

DeviceInfo detail::describe(const cl::Device& device, int index) {
  const auto type = device.getInfo<CL_DEVICE_TYPE>();
  DeviceInfo info{.index = index,
                  .name = device.getInfo<CL_DEVICE_NAME>(),
                  .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
                  .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
                  .driver = device.getInfo<CL_DRIVER_VERSION>(),
                  .type = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceType::gpu
                          : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu
                                                             : DeviceType::other,
                  .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
                  .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                  .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE,
                  .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                  .why_unusable = why_unusable(device)};
  name_by_board(device, info);
  return info;
}

std::string detail::driver_identity(const DeviceInfo& device) {
  return fmt::format("{}\n{}{}\n{}", device.platform, device.name, device.architecture, device.driver);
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

DeviceList detail::list_devices_with(const std::filesystem::path& cache) {
  static const std::string failure = load_drivers_safely(list_in_this_process, cache);
  if (failure.empty()) return list_in_this_process();
  return {{}, {fmt::format("asked for its devices, an OpenCL driver {}", failure)}};
}

DeviceList list_devices() { return detail::list_devices_with({}); }

}  // namespace marey
