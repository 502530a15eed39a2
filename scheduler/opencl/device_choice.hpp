#pragma once

#include "marey/engine.hpp"

namespace marey::detail {

struct DeviceChoice {
  std::vector<DeviceInfo> devices;
  std::string why_none;
  bool may_open_later = false;  ///< No device is opened now, but one is for a task with no host body.
};

/// `is_required` takes a device even where the host alone would do.
DeviceChoice choose_devices(const EngineOptions& options,
                            const std::function<DeviceList()>& list = list_devices, bool is_required = false);

}  // namespace marey::detail
