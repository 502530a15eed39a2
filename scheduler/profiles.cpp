#include "scheduler/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "marey/error.hpp"
#include "scheduler/opencl/binary_cache.hpp"

namespace marey {

/// The text of every file in profiles/, by its path from the project's root. The build generates it.
const std::map<std::string_view, std::string_view>& shipped_profiles();

namespace {

using Json = nlohmann::ordered_json;

constexpr int profile_version = 1;
constexpr std::array route_names{"pinned", "pageable", "shared"};

Tuning parse_tuning(const Json& json, std::string origin) {
  if (const double version = json.at("version"); version != profile_version)
    throw Error(fmt::format("it has version {}, and this Marey reads version {}", version, profile_version));
  Tuning tuning{.choices = json.value("choices", std::map<std::string, std::string>()),
                .origin = std::move(origin),
                .is_measured = json.value("measured", true)};
  if (json.contains("route")) {
    const auto* const name = std::ranges::find(route_names, json["route"].get<std::string>());
    if (name == route_names.end()) throw Error("its route must be pinned, pageable or shared");
    tuning.route = static_cast<Route>(name - route_names.begin());
  }
  const auto read_cost = [&](const char* name, double& cost) {
    cost = json.value(name, cost);
    if (cost <= 0) throw Error(fmt::format("its {} must be above 0", name));
  };
  read_cost("launch_us", tuning.launch_us);
  read_cost("crossing_us", tuning.crossing_us);
  read_cost("transfer_gb_s", tuning.transfer_gb_s);
  if (json.contains("gflops")) read_cost("gflops", tuning.gflops.emplace());
  const Json queues = json.value("compute_queues", Json(1));
  if (!queues.is_number_integer() || queues < 1 || queues > max_compute_queues)
    throw Error(fmt::format("its compute_queues must be from 1 to {}", max_compute_queues));
  tuning.compute_queues = queues;
  return tuning;
}

/// 2 for a profile of this very device, 1 for one of its vendor, 0 for one of all; -1 for any other.
int match_score(const Json& profile, const DeviceInfo& device) {
  if (profile.contains("device")) return profile["device"] == device.name ? 2 : -1;
  if (!profile.contains("vendor")) return 0;
  // A vendor's drivers spell its name in several ways, so there may be a list.
  const Json& names = profile["vendor"];
  return std::ranges::count(names, Json(device.vendor)) > 0 && device.type == DeviceType::gpu ? 1 : -1;
}

Tuning shipped_tuning(const DeviceInfo& device) {
  Tuning best;
  int best_score = -1;
  for (const auto& [name, text] : shipped_profiles()) {
    const Json profile = Json::parse(text);
    if (const int found = match_score(profile, device); found > best_score) {
      best = parse_tuning(profile, std::string(name));
      best_score = found;
    }
  }
  return best;
}

}  // namespace

std::string name_of(Route route) { return route_names.at(static_cast<std::size_t>(route)); }

std::filesystem::path tuning_path(const DeviceInfo& device, const std::filesystem::path& cache) {
  // Two drivers of one card differ as much as two cards do.
  std::string name;
  for (const unsigned char c : fmt::format("{} {} {}", device.name, device.architecture, device.platform)) {
    if (std::isalnum(c) != 0) {
      name += static_cast<char>(std::tolower(c));
    } else if (!name.ends_with('-')) {
      name += '-';
    }
  }
  const auto folder = detail::cache_folder(cache, "profiles");
  return folder.empty() ? folder : folder / (name + ".json");
}

std::string tuning_text(const DeviceInfo& device, const Tuning& tuning) {
  Json json{{"version", profile_version},
            {"device", device.name},
            {"vendor", device.vendor},
            {"driver", device.driver},
            {"launch_us", tuning.launch_us},
            {"crossing_us", tuning.crossing_us},
            {"transfer_gb_s", tuning.transfer_gb_s}};
  if (tuning.route) json["route"] = name_of(*tuning.route);
  if (tuning.gflops) json["gflops"] = *tuning.gflops;
  json["compute_queues"] = tuning.compute_queues;
  json["choices"] = tuning.choices;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::map<std::string, std::string> starting_choices(const DeviceInfo& device) {
  const Tuning shipped = shipped_tuning(device);
  return shipped.is_measured ? std::map<std::string, std::string>() : shipped.choices;
}

Tuning find_tuning(const DeviceInfo& device, const std::filesystem::path& cache,
                   const std::function<void(const std::string&)>& warn) {
  std::filesystem::path path = tuning_path(device, cache);
  // Version 0.1 named the profile of a card under ROCm after its architecture alone.
  if (std::error_code ignored; !device.architecture.empty() && !exists(path, ignored))
    path = tuning_path({.name = device.architecture, .platform = device.platform}, cache);
  if (std::ifstream file(path); file) {
    try {
      Json json = Json::parse(file);
      json.emplace("compute_queues", shipped_tuning(device).compute_queues);
      Tuning own = parse_tuning(json, path.string());
      own.choices.merge(starting_choices(device));
      return own;
    } catch (const std::exception& error) {
      if (warn)
        warn(fmt::format("{} is not used: {}; `marey tune` writes it anew", path.string(), error.what()));
    }
  }
  return shipped_tuning(device);
}

}  // namespace marey
