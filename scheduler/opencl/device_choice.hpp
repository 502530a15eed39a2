#pragma once

#include "marey/engine.hpp"

namespace marey::detail {

struct DeviceChoice {
  std::vector<DeviceInfo> devices;
  std::string why_none;
};

DeviceChoice choose_devices(const EngineOptions& options,
                            const std::function<DeviceList()>& list = list_devices);

}  // namespace marey::detail
