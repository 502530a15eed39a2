// A device's profile: what `marey tune` measured and chose for it. It changes speed, never results.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "scheduler/devices.hpp"

namespace marey {

/// How frames and results reach a device and come back.
enum class Route {
  pinned,    ///< Copied from page-locked memory.
  pageable,  ///< Copied from ordinary memory.
  shared,    ///< Not copied: kernels work in the host's memory.
};

struct Tuning {
  std::optional<Route> route{};  ///< None: `shared` if the device shares the host's memory, else `pinned`.
  std::map<std::string, std::string> choices{};  ///< By knob. A value that is not on offer is ignored.

  // What `auto` assumes until it has measured.
  double launch_us = 8;
  double crossing_us = 40;  ///< What a transfer of no bytes delays the work behind it.
  double transfer_gb_s = 12;

  std::string origin = "the default";  ///< Where it was found.
};

/// The user's profile of this device, else the one that ships for it, for its vendor, or for all. An empty
/// `cache` is the user's cache folder. `warn` is told of a file that cannot be used.
Tuning find_tuning(const DeviceInfo& device, const std::filesystem::path& cache = {},
                   const std::function<void(const std::string&)>& warn = {});

/// Where `find_tuning` looks first, and what it expects there.
std::filesystem::path tuning_path(const DeviceInfo& device, const std::filesystem::path& cache = {});
std::string tuning_text(const DeviceInfo& device, const Tuning& tuning);

std::string name_of(Route route);

}  // namespace marey
