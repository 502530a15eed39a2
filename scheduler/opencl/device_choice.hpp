#pragma once

#include "marey/engine.hpp"

namespace marey::detail {

struct DeviceChoice {
  std::vector<DeviceInfo> devices;
  std::string why_none;
  bool may_open_later = false;    ///< No device is opened now, but one is for a task with no host body.
  bool is_only_for_pins = false;  ///< Without pins there would be none, so other tasks stay on the host.
};

/// What the choice needs to know of the machine. Both cost time, so they are called only if needed.
struct DeviceSurvey {
  std::function<DeviceList()> list;
  std::function<double(const DeviceInfo&)> speed_of;  ///< Of a GPU, in any unit; 0 if it does not work.
};

/// Of this machine. A GPU is measured once for each driver.
DeviceSurvey survey_devices(const std::filesystem::path& cache);

/// `is_required` takes a device even where the host alone would do.
DeviceChoice choose_devices(const EngineOptions& options, const DeviceSurvey& survey,
                            bool is_required = false);

}  // namespace marey::detail
