#include "scheduler/opencl/device_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "scheduler/opencl/device_probe.hpp"

namespace marey::detail {
namespace {

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string describe_unusable(const DeviceInfo& device) {
  return fmt::format("{} of {} cannot be used: {}", device.name, device.platform, device.why_unusable);
}

/// If several fit, as one card does under two drivers, the first that can be used.
DeviceInfo named_device(const std::string& wanted, const DeviceList& list) {
  const bool is_index = wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
  std::vector<std::string> offered;
  const DeviceInfo* unusable = nullptr;
  for (const DeviceInfo& device : list.devices) {
    const std::string names = lower_case(
        fmt::format("{} {} {} {}", device.name, device.vendor, device.platform, device.architecture));
    if (is_index ? wanted == std::to_string(device.index)
                 : names.find(lower_case(wanted)) != std::string::npos) {
      if (device.why_unusable.empty()) return device;
      unusable = &device;
    }
    offered.push_back(fmt::format("{} is {}", device.index, device.name));
  }
  if (unusable != nullptr) throw Error(describe_unusable(*unusable));
  throw Error(fmt::format("no OpenCL device is '{}': {}", wanted,
                          fmt::join(offered.empty() ? list.notes : offered, "; ")));
}

/// The usable GPUs, the fastest first; if there are none, the other devices. Vendors count compute units in
/// their own ways, so GPUs are measured.
std::vector<DeviceInfo> ranked(std::vector<DeviceInfo> devices, const DeviceSurvey& survey) {
  std::erase_if(devices, [](const DeviceInfo& device) { return !device.why_unusable.empty(); });
  const auto gpus = std::ranges::count(devices, DeviceType::gpu, &DeviceInfo::type);
  if (gpus > 0)
    std::erase_if(devices, [](const DeviceInfo& device) { return device.type != DeviceType::gpu; });
  std::map<int, double> speeds;
  for (const DeviceInfo& device : devices) speeds[device.index] = gpus > 1 ? survey.speed_of(device) : 0;
  std::ranges::stable_sort(devices, std::greater{}, [&](const DeviceInfo& device) {
    return std::tuple(speeds[device.index], !device.shares_host_memory, device.compute_units);
  });
  return devices;
}

}  // namespace

DeviceSurvey survey_devices(const std::filesystem::path& cache) {
  const auto speed_of = [cache](const DeviceInfo& device) {
    try {
      const auto stored = stored_abilities(device, cache);
      const DeviceAbilities found =
          stored ? *stored : probe_device(*OpenClDevice::open(device, cache), cache);
      return found.gflops * found.memory_gb_s;  // Some kernels are bound by the one, and some by the other.
    } catch (const DeviceError&) {
      return 0.0;
    }
  };
  return {[cache] { return list_devices_with(cache); }, speed_of};
}

DeviceChoice choose_devices(const EngineOptions& options, const DeviceSurvey& survey, bool is_required) {
  const bool needs_device = is_required || std::ranges::any_of(options.pins, [](const auto& pin) {
                              return pin.second != Place::host;
                            });
  const auto nones = std::ranges::count(options.devices, "none");
  if (nones == std::ssize(options.devices)) return {{}, "no device was asked for"};
  if (nones > 0) throw UsageError("the device 'none' cannot stand beside others");
  if (options.placement == Placement::host && !needs_device) return {{}, "placement is host", true};

  DeviceList found = survey.list();
  for (const DeviceInfo& device : found.devices) {
    if (!device.why_unusable.empty()) found.notes.push_back(describe_unusable(device));
  }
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
    for (const DeviceInfo& device : ranked(found.devices, survey)) {
      if (device.type == DeviceType::cpu && options.placement == Placement::automatic) {
        choice.why_none = "no GPU was found, and an OpenCL CPU device would compete for the same cores";
        // A GPU may be there, behind a platform that offers none.
        for (const std::string& note : found.notes) choice.why_none += "; " + note;
        choice.may_open_later = !needs_device;
        choice.is_only_for_pins = needs_device && options.devices.size() == 1;
        if (!needs_device) break;
      }
      take(device);
      if (wanted == "auto") break;
    }
  }
  return choice;
}

}  // namespace marey::detail
