#pragma once

#include "tools/profile/comparison.hpp"

namespace marey {

/// `marey profile`: compares the placements, prints the result and writes the report's files.
void profile_job(const JobRequest& request, const ProfileOptions& options, JobListener& listener);

}  // namespace marey
