// Devices' profiles as files.
#pragma once

#include <filesystem>
#include <functional>

#include "marey/devices.hpp"
#include "marey/tuning.hpp"

namespace marey {

inline constexpr int max_compute_queues = 3;

/// The user's profile of this device, else the one that ships for it, for its vendor, or for all. An empty
/// `cache` is the user's cache folder. `warn` is called for a file that cannot be used.
Tuning find_tuning(const DeviceInfo& device, const std::filesystem::path& cache = {},
                   const std::function<void(const std::string&)>& warn = {});

/// The choices of a vendor's unmeasured profile. They hold wherever a user's profile makes none.
std::map<std::string, std::string> starting_choices(const DeviceInfo& device);

/// Where `find_tuning` looks first, and what it expects there.
std::filesystem::path tuning_path(const DeviceInfo& device, const std::filesystem::path& cache = {});
std::string tuning_text(const DeviceInfo& device, const Tuning& tuning);

std::string name_of(Route route);

}  // namespace marey
