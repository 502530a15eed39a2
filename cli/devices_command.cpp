#include "cli/devices_command.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "marey/devices.hpp"
#include "marey/error.hpp"
#include "marey/tuning.hpp"
#include "scheduler/profiles.hpp"

namespace marey::cli {
namespace {

std::string verdict_on(const DeviceInfo& device) {
  try {
    check_device(device);
    return "ok";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

bool print_devices(bool as_json, bool check) {
  using Json = nlohmann::ordered_json;
  const DeviceList list = list_devices();
  Json json{{"version", 1}, {"devices", Json::array()}, {"notes", list.notes}};
  std::string text;
  bool all_pass = true;
  for (const DeviceInfo& device : list.devices) {
    const char* type = std::array{"gpu", "cpu", "other"}.at(static_cast<std::size_t>(device.type));
    Json entry{{"index", device.index},
               {"name", device.name},
               {"type", type},
               {"vendor", device.vendor},
               {"platform", device.platform},
               {"driver", device.driver},
               {"compute_units", device.compute_units},
               {"memory_bytes", device.memory_bytes},
               {"shares_host_memory", device.shares_host_memory},
               {"profile", find_tuning(device).origin}};
    text += fmt::format("{}  {} ({}, {} compute units, {:.1f} GB)\n   {}, driver {}\n", device.index,
                        device.name, type, device.compute_units,
                        static_cast<double>(device.memory_bytes) / 1e9, device.platform, device.driver);
    text += fmt::format("   profile: {}\n", entry["profile"].get<std::string>());
    if (check) {
      const std::string verdict = verdict_on(device);
      all_pass = all_pass && verdict == "ok";
      entry["check"] = verdict;
      text += fmt::format("   check: {}\n", verdict);
    }
    json["devices"].push_back(entry);
  }
  for (const std::string& note : list.notes) text += note + "\n";
  if (list.devices.empty()) text += "jobs will run on the host\n";
  fmt::print("{}", as_json ? json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n" : text);
  return all_pass;
}

}  // namespace marey::cli
