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
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> notes;  ///< Why there are none, or why a platform offers none.
};

/// The OpenCL devices of all platforms.
DeviceList list_devices();

/// Runs a kernel with a known answer on the device. Throws if it cannot, or if the answer is wrong.
void check_device(const DeviceInfo& device);

}  // namespace marey
