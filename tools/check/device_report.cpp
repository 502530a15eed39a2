#include "tools/check/device_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "io/outputs.hpp"
#include "scheduler/opencl/device_choice.hpp"
#include "scheduler/opencl/device_probe.hpp"
#include "scheduler/profiles.hpp"
#include "tools/check/operation_trial.hpp"

namespace marey::tools {
namespace {

using Json = nlohmann::ordered_json;

/// One device's part of the output, in both forms.
struct DeviceEntry {
  Json json;
  std::string text;
  bool has_passed = true;
};

DeviceEntry describe_device(const DeviceInfo& device) {
  const char* type = std::array{"gpu", "cpu", "other"}.at(static_cast<std::size_t>(device.type));
  std::string warnings;
  const Tuning tuning =
      find_tuning(device, {}, [&](const std::string& text) { warnings += "   " + text + "\n"; });
  DeviceEntry entry{{{"index", device.index},
                     {"name", device.name},
                     {"type", type},
                     {"vendor", device.vendor},
                     {"platform", device.platform},
                     {"driver", device.driver},
                     {"compute_units", device.compute_units},
                     {"memory_bytes", device.memory_bytes},
                     {"shares_host_memory", device.shares_host_memory},
                     {"profile", tuning.origin},
                     {"profile_is_measured", tuning.is_measured},
                     {"max_buffer_bytes", device.max_buffer_bytes},
                     {"architecture", device.architecture},
                     {"why_unusable", device.why_unusable}},
                    ""};
  entry.text =
      fmt::format("{}  {} ({}{}, {} compute units, {:.1f} GB)\n   {}, driver {}\n", device.index, device.name,
                  device.architecture.empty() ? "" : device.architecture + " ", type, device.compute_units,
                  static_cast<double>(device.memory_bytes) / 1e9, device.platform, device.driver);
  entry.text += device.why_unusable.empty()
                    ? fmt::format("   profile: {}{}\n", tuning.origin,
                                  tuning.is_measured ? "" : " (unmeasured; `marey tune` makes yours)")
                    : fmt::format("   not used: {}\n", device.why_unusable);
  entry.text += warnings;
  return entry;
}

void add_known_answer(const DeviceInfo& device, DeviceEntry& entry) {
  std::string verdict = "ok", remarks;
  try {
    const detail::DeviceAbilities found = detail::probe_device(*detail::OpenClDevice::open(device, {}), {});
    entry.json["has_timestamps"] = found.has_timestamps;
    if (!found.has_timestamps) remarks = "   its driver gives no times, so the host's clock is used\n";
    if (found.gflops > 0) {
      entry.json["gflops"] = std::round(found.gflops);
      entry.json["memory_gb_s"] = std::round(found.memory_gb_s);
      remarks += fmt::format("   speed: {:.0f} GFLOP/s, {:.0f} GB/s\n", found.gflops, found.memory_gb_s);
    }
  } catch (const Error& error) {
    verdict = error.what();
    entry.has_passed = false;
  }
  entry.json["check"] = verdict;
  entry.text += fmt::format("   check: {}\n{}", verdict, remarks);
}

void add_operations(const DeviceInfo& device, DeviceEntry& entry, jobs::JobListener& listener) {
  const OperationTrial trial = try_every_operation(device, listener);
  std::multimap<std::string, Json> rows;
  std::map<std::string, int> counts;
  for (const auto& [kernels, history] : trial.tasks) {
    const char* verdict = history.is_rejected ? "wrong" : history.is_proven ? "agrees" : "unproven";
    ++counts[verdict];
    std::set<std::string> names;
    for (const detail::KernelId& kernel : kernels) names.insert(kernel.name);
    const auto ms = [](double us) { return std::round(us) / 1e3; };
    rows.emplace(history.task, Json{{"task", history.task},
                                    {"kernels", names},
                                    {"verdict", verdict},
                                    {"frames", history.frames},
                                    {"difference", history.difference},
                                    {"host_ms", ms(history.host_us)},
                                    {"device_ms", ms(history.device_us)}});
  }
  entry.json["problems"] = trial.problems;
  entry.json["operations"] = Json::array();
  for (const auto& [task, row] : rows) entry.json["operations"].push_back(row);
  entry.has_passed = trial.problems.empty() && counts["wrong"] == 0;
  entry.text += fmt::format("   operations: {} agree with the host, {} are wrong, {} are unproven\n",
                            counts["agrees"], counts["wrong"], counts["unproven"]);
}

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Parameters DevicesOptions::parameters() {
  constexpr auto optional = Parameter::Role::optional_file;
  return {option::plain("json", json, "print JSON"),
          option::plain("check", check, "run a known-answer test on each, and measure a GPU's speed"),
          option::file("report", report, optional, "F.json",
                       "also run every operation against its host body, and write what agrees, with times"),
          option::text("device", devices, optional, "DEVICE", "as for a job; default every device")};
}

bool report_devices(const DevicesOptions& options, jobs::JobListener& listener) {
  std::optional<io::TextOutput> file;
  if (!options.report.empty()) file.emplace(options.report);
  DeviceList list = list_devices();
  if (!options.devices.empty()) {
    list.devices = detail::choose_devices({.devices = options.devices, .placement = Placement::device},
                                          detail::survey_devices({}))
                       .devices;
  }

  const bool has_gpu = std::ranges::any_of(list.devices, [](const DeviceInfo& device) {
    return device.type == DeviceType::gpu && device.why_unusable.empty();
  });
  Json json{{"version", 1}, {"devices", Json::array()}, {"notes", list.notes}};
  std::string text;
  bool all_pass = true;
  for (const DeviceInfo& device : list.devices) {
    DeviceEntry entry = describe_device(device);
    if (device.why_unusable.empty() && (options.check || file)) add_known_answer(device, entry);
    // A CPU's driver takes minutes over the operations, and is not used where there is a GPU.
    const bool is_wanted = !has_gpu || device.type == DeviceType::gpu || !options.devices.empty();
    if (device.why_unusable.empty() && entry.has_passed && file && is_wanted)
      add_operations(device, entry, listener);
    json["devices"].push_back(entry.json);
    text += entry.text;
    all_pass = all_pass && entry.has_passed;
  }
  for (const std::string& note : list.notes) text += note + "\n";
  if (list.devices.empty()) text += "jobs will run on the host\n";
  const std::string printed = options.json ? text_of(json) : text;

  if (file) {
    // The file is for sending to others, so it does not name the user's folders.
    for (Json& device : json["devices"])
      device["profile"] = Path(device["profile"].get<std::string>()).filename().string();
    json["marey"] = version();
    json["host_threads"] = std::thread::hardware_concurrency();
    file->write(text_of(json));
    file->close_and_publish();
  }
  listener.say(printed);
  return all_pass;
}

}  // namespace marey::tools
