// `marey devices`: what the devices are, and whether they compute what the host does.
#pragma once

#include "jobs/listener.hpp"
#include "marey/parameter.hpp"

namespace marey::tools {

struct DevicesOptions {
  bool json = false;
  bool check = false;
  std::string report;
  std::vector<std::string> devices;

  Parameters parameters();
};

/// Says what the devices are. Returns whether all that were checked have passed.
bool report_devices(const DevicesOptions& options, jobs::JobListener& listener);

}  // namespace marey::tools
