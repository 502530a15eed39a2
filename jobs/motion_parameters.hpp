// The rows that `corners`, `track` and `motion` share.
#pragma once

#include "jobs/job_run.hpp"
#include "marey/tracking.hpp"

namespace marey {

void append(Parameters& table, DetectorOptions& options);
void append(Parameters& table, TrackingOptions& options);

Parameter input_operand(std::string& input);
Parameter mask_option(std::string& mask);

/// The image of `--mask` as a constant of the graph; nothing if `path` is empty.
std::optional<Value<GreyImage>> add_mask(JobRun& run, Graph& graph, const std::string& path, Size frame);

}  // namespace marey
