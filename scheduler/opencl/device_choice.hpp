#pragma once

#include "scheduler/engine.hpp"

namespace marey::detail {

struct DeviceChoice {
  std::optional<DeviceInfo> device;
  std::string why_none;
};

DeviceChoice choose_device(const EngineOptions& options,
                           const std::function<DeviceList()>& list = list_devices);

}  // namespace marey::detail
