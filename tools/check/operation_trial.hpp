// Runs every built-in operation on a device, each against its host body.
#pragma once

#include "jobs/listener.hpp"
#include "scheduler/opencl/verdicts.hpp"

namespace marey::tools {

struct OperationTrial {
  std::map<detail::KernelSet, detail::Verdicts::History> tasks;
  std::vector<std::string> problems;  ///< Jobs that failed, and failures of the device.
};

/// The verdicts of earlier runs do not count, and the new ones replace them.
OperationTrial try_every_operation(const DeviceInfo& device, jobs::JobListener& listener);

}  // namespace marey::tools
