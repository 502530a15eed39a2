#pragma once

#include "jobs/job_run.hpp"

namespace marey {

struct TuneOptions {
  std::vector<std::string> devices;
  std::vector<std::string> jobs;
  std::string out;

  Parameters parameters();
};

/// `marey tune`: searches for each device's profile, and stores it where engines look first.
void tune_devices(const TuneOptions& options, JobListener& listener);

}  // namespace marey
