#pragma once

#include "jobs/request.hpp"

namespace marey::tools {

struct TuneOptions {
  std::vector<std::string> devices;
  std::vector<std::string> jobs;
  std::string out;

  Parameters parameters();
};

/// `marey tune`: searches for each device's profile, and stores it where engines look first.
void tune_devices(const TuneOptions& options, jobs::JobListener& listener);

}  // namespace marey::tools
