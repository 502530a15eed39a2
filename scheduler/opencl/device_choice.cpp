#include "scheduler/opencl/device_choice.hpp"

#include <fmt/format.h>

#include <cctype>

namespace marey::detail {
namespace {

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

DeviceInfo named_device(const std::string& wanted, const DeviceList& list) {
  const bool is_index = wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
  std::vector<std::string> offered;
  for (const DeviceInfo& device : list.devices) {
    const std::string names = lower_case(device.name + " " + device.vendor + " " + device.platform);
    if (is_index ? wanted == std::to_string(device.index)
                 : names.find(lower_case(wanted)) != std::string::npos) {
      return device;
    }
    offered.push_back(fmt::format("{} is {}", device.index, device.name));
  }
  throw Error(fmt::format("no OpenCL device is '{}': {}", wanted,
                          fmt::join(offered.empty() ? list.notes : offered, "; ")));
}

}  // namespace

DeviceChoice choose_device(const EngineOptions& options, const std::function<DeviceList()>& list) {
  const bool pinned_to_device =
      std::ranges::any_of(options.pins, [](const auto& pin) { return pin.second == Place::device; });
  if (options.device == "none") return {std::nullopt, "no device was asked for"};
  if (options.placement == Placement::host && !pinned_to_device) return {std::nullopt, "placement is host"};

  const DeviceList found = list();
  if (options.device != "auto") return {named_device(options.device, found), ""};
  if (found.devices.empty()) return {std::nullopt, fmt::format("{}", fmt::join(found.notes, "; "))};

  const DeviceInfo& best = *std::ranges::max_element(found.devices, {}, [](const DeviceInfo& device) {
    return std::tuple(device.type == DeviceType::gpu, !device.shares_host_memory, device.compute_units);
  });
  if (best.type == DeviceType::cpu && options.placement == Placement::automatic && !pinned_to_device) {
    return {std::nullopt, "no GPU was found, and an OpenCL CPU device would compete for the same cores"};
  }
  return {best, ""};
}

}  // namespace marey::detail
