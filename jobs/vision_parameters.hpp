// The rows and checks that `features`, `register`, `stereo` and `depth` share.
#pragma once

#include "engine/ops/sift.hpp"
#include "jobs/job_run.hpp"
#include "marey/features.hpp"
#include "marey/stereo.hpp"

namespace marey {

/// All but the number of features.
void append(Parameters& table, SiftOptions& options);

Parameters volume_parameters(Aggregation& aggregation, int& step_penalty, int& jump_penalty, int& memory_mb);

/// Throws unless SIFT can take an image of this size.
void require_size_for_sift(const Path& name, Size size, const SiftOptions& options,
                           int min_side = min_octave_side);

void require_size_for_flow(const io::FrameSource& source);
void refuse_overlay(const JobRun& run, const std::string& job);

/// Throws unless it is empty or names an image.
void require_image_name(const std::string& path);

}  // namespace marey
