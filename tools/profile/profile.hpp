#pragma once

#include "tools/profile/comparison.hpp"

namespace marey {

/// `marey profile`: compares the placements, says the result and writes its files.
void profile_job(const JobRequest& request, const ProfileOptions& options, JobListener& listener);

}  // namespace marey
