#include "marey/devices.hpp"
#include "scheduler/opencl/device_probe.hpp"

namespace marey {

void check_device(const DeviceInfo& device) {
  detail::probe_device(*detail::OpenClDevice::open(device, {}), {});
}

}  // namespace marey
