// A device's first test: a known answer, its speed, and whether its clock runs.
#pragma once

#include "scheduler/opencl/opencl_device.hpp"

namespace marey::detail {

/// Computes digests of buffers on the device, which show whether a launch has changed them.
class Fingerprinter {
 public:
  explicit Fingerprinter(OpenClDevice& device);

  /// Waits for the commands before it in the queue.
  std::uint32_t of(const cl::CommandQueue& queue, const cl::Buffer& buffer, std::size_t bytes);

 private:
  cl::Kernel kernel_;
  cl::Buffer sum_;
};

struct DeviceAbilities {
  double gflops = 0;           ///< Measured only on a GPU,
  double memory_gb_s = 0;      ///< and so is this.
  bool has_timestamps = true;  ///< Some drivers give the same times for every command.
};

/// Tests the device now, and stores what it finds. Throws a `DeviceFault` if the known answer is wrong.
DeviceAbilities probe_device(OpenClDevice& device, const std::filesystem::path& cache);

/// What `probe_device` has stored for this device and driver.
std::optional<DeviceAbilities> stored_abilities(const DeviceInfo& device, const std::filesystem::path& cache);

/// The stored abilities, else those that a test finds now.
DeviceAbilities abilities_of(OpenClDevice& device, const std::filesystem::path& cache);

}  // namespace marey::detail
