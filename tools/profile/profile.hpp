#pragma once

#include "tools/profile/comparison.hpp"

namespace marey::tools {

/// `marey profile`: compares the placements, prints the result and writes the report's files.
void profile_job(const jobs::JobRequest& request, const ProfileOptions& options, jobs::JobListener& listener);

}  // namespace marey::tools
