#pragma once

#include "marey/engine.hpp"

namespace marey::detail {

struct DeviceChoice {
  std::vector<DeviceInfo> devices;
  std::string why_none;
  bool may_open_later = false;  ///< None is needed for speed, but a task with no host body may have one.
};

DeviceChoice choose_devices(const EngineOptions& options,
                            const std::function<DeviceList()>& list = list_devices, bool is_required = false);

}  // namespace marey::detail
