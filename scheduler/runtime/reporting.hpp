#pragma once

#include "scheduler/runtime/deployment.hpp"

namespace marey::detail {

/// A pipeline's placement and failures at one moment.
struct PipelineStatus {
  std::shared_ptr<const Deployment> deployment;
  std::vector<std::string> rule_reasons;  ///< By task.
  std::map<Site, std::string> failures;
  std::vector<Site> working_devices;
  int in_flight;
  int trials;
  int moves;
};

PipelineReport make_report(const Machine& machine, const Work& work, const Timings& timings,
                           const PipelineStatus& status);

}  // namespace marey::detail
