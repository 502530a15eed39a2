// What `corners`, `track`, `motion` and `background` have in common.
#pragma once

#include "jobs/builtin/shared_parameters.hpp"

namespace marey::jobs {

/// The image of `--mask` as a constant of the graph; nothing if `path` is empty.
std::optional<Value<GreyImage>> add_mask(Graph& graph, Run& run, const std::string& path, Size frame);

void add_pyramid_layer(Definition& job, const Value<Pyramid>& pyramid);

/// Adds the task that gives it, which the detector itself has no need of.
void add_response_layer(Definition& job, const Value<GreyImage>& frame, const DetectorOptions& options);

/// The evidence, the mask before and after its clean-up, and the objects, with their files in the folder
/// `out`.
void add_object_outputs(Definition& job, const ObjectValues& values, const std::string& out,
                        bool saves_masks);

}  // namespace marey::jobs
