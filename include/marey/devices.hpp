#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace marey {

enum class DeviceType { gpu, cpu, other };

struct DeviceInfo {
  int index = 0;
  std::string name;
  std::string platform;
  std::string vendor;
  std::string driver;
  DeviceType type = DeviceType::other;
  int compute_units = 0;
  std::uint64_t memory_bytes = 0;
  bool shares_host_memory = false;
  std::uint64_t max_buffer_bytes = 0;
  std::string architecture{};  ///< Such as "gfx1030", if the driver gives that apart from the board's name.
  std::string why_unusable{};  ///< Empty if Marey can build kernels for it.
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> notes;  ///< Why there are none, or why a platform offers none.
};

/// The OpenCL devices of all platforms. There are none if a driver crashes or hangs when it is asked.
DeviceList list_devices();

/// Runs a kernel with a known answer on the device. Throws if it cannot, or if the answer is wrong.
void check_device(const DeviceInfo& device);

}  // namespace marey
