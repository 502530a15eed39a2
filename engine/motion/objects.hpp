// From evidence of motion to a clean mask and objects with lasting ids, for `motion` and `background`.
#pragma once

#include "engine/ops/masks.hpp"
#include "engine/ops/objects.hpp"

namespace marey::motion {

/// The first pyramid level whose shorter side is under `side`. Its pixels are the cells, so that one set of
/// sizes serves every resolution.
int cell_level(Size frame, int side);

/// `evidence` has a number for each cell. `threshold` makes it a mask.
ObjectValues add_objects(Graph& graph, const Value<GreyImage>& evidence, ops::ThresholdEvidence threshold,
                         Size frame, int level, const CleanUpOptions& options);

}  // namespace marey::motion
