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

/// The GPUs, the best first; if there are none, the other devices.
std::vector<DeviceInfo> ranked(std::vector<DeviceInfo> devices) {
  std::ranges::stable_sort(devices, std::greater{}, [](const DeviceInfo& device) {
    return std::tuple(device.type == DeviceType::gpu, !device.shares_host_memory, device.compute_units);
  });
  if (!devices.empty() && devices.front().type == DeviceType::gpu)
    std::erase_if(devices, [](const DeviceInfo& device) { return device.type != DeviceType::gpu; });
  return devices;
}

}  // namespace

DeviceChoice choose_devices(const EngineOptions& options, const std::function<DeviceList()>& list,
                            bool is_required) {
  const bool needs_device = is_required || std::ranges::any_of(options.pins, [](const auto& pin) {
                              return pin.second != Place::host;
                            });
  const auto nones = std::ranges::count(options.devices, "none");
  if (nones == std::ssize(options.devices)) return {{}, "no device was asked for"};
  if (nones > 0) throw UsageError("the device 'none' cannot stand beside others");
  if (options.placement == Placement::host && !needs_device) return {{}, "placement is host", true};

  const DeviceList found = list();
  DeviceChoice choice{{}, fmt::format("{}", fmt::join(found.notes, "; "))};
  const auto take = [&](const DeviceInfo& device) {
    if (std::ranges::count(choice.devices, device.index, &DeviceInfo::index) == 0)
      choice.devices.push_back(device);
  };
  for (const std::string& wanted : options.devices) {
    if (wanted != "auto" && wanted != "all") {
      take(named_device(wanted, found));
      continue;
    }
    for (const DeviceInfo& device : ranked(found.devices)) {
      if (device.type == DeviceType::cpu && options.placement == Placement::automatic && !needs_device) {
        choice.why_none = "no GPU was found, and an OpenCL CPU device would compete for the same cores";
        choice.may_open_later = true;
        // A GPU may be there, behind a platform that offers none.
        for (const std::string& note : found.notes) choice.why_none += "; " + note;
        break;
      }
      take(device);
      if (wanted == "auto") break;
    }
  }
  return choice;
}

}  // namespace marey::detail
