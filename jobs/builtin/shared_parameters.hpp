// The parameters that several jobs share, and the checks of their inputs' sizes.
#pragma once

#include "engine/ops/sift.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "marey/stereo.hpp"

namespace marey::jobs {

Parameters parameters_of(DetectorOptions& options);
Parameters parameters_of(TrackingOptions& options);
Parameters parameters_of(CleanUpOptions& options);

/// All but the number of features.
Parameters parameters_of(SiftOptions& options);

/// Makes the parameter for the penalty of a step or of a jump.
using PenaltyParameter = std::function<Parameter(bool is_jump, const char* name, const char* help)>;

Parameters volume_parameters(Aggregation& aggregation, const PenaltyParameter& penalty, int& memory_mb);

Parameter mask_parameter(std::string& mask);

/// Throws unless SIFT can take an image of this size.
void require_size_for_sift(const Path& name, Size size, const SiftOptions& options,
                           int min_side = min_octave_side);

/// Throws unless a patch fits into its frames.
void require_size_for_flow(const io::FrameSource& source);

/// Throws unless all sources have the first one's size.
void require_one_size(const io::Sources& sources, const std::string& why = "");

Parameter networks_parameter(std::string& folder);

}  // namespace marey::jobs
