#pragma once

#include "jobs/body_inputs.hpp"

namespace marey {

/// Tracks a body through the files and writes it. `see` is shown each row as it is written.
void track_body(JobRun& run, const BodyFiles& files, BodySettings& settings,
                const std::function<void(const body::JointsRow&)>& see = {});

/// `files` is asked again for the corrections. `is_stale` says whether the footage is another by now.
std::unique_ptr<JobSession> make_body_take(JobRun& run, std::function<BodyFiles()> files,
                                           BodySettings& settings, std::function<bool()> is_stale,
                                           std::string usual_out);

}  // namespace marey
