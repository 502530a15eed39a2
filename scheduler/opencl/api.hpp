// The one place that includes OpenCL's headers.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <filesystem>
#include <string>

#include "marey/devices.hpp"

namespace marey::detail {

/// The failed call and what its code means.
std::string explain(const cl::Error& error);

DeviceInfo describe(const cl::Device& device, int index);

/// All that tells one device with one driver from another.
std::string driver_identity(const DeviceInfo& device);

/// The devices of all platforms, in the order of `list_devices`.
std::vector<cl::Device> all_devices(std::vector<std::string>& notes);

/// `list_devices`, for an engine with a cache folder of its own.
DeviceList list_devices_with(const std::filesystem::path& cache);

}  // namespace marey::detail
