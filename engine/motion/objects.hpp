// From evidence of motion to a clean mask and objects with lasting ids, for `motion` and `background`.
#pragma once

#include "engine/ops/masks.hpp"
#include "engine/ops/objects.hpp"
#include "marey/graph.hpp"

namespace marey {

struct CleanUpOptions {
  int close_cells = 5;
  int open_cells = 2;
  int min_area_cells = 40;
  int memory_frames = 10;
  bool needs_strong_evidence = true;  ///< In a hundredth of a region.
};

struct ObjectValues {
  Value<GreyImage> mask;
  Value<MovingObjects> objects;
  Value<GreyImage> cells;   ///< The evidence.
  Value<BitMask> raw_mask;  ///< Of cells, before the clean-up.
};

/// The first pyramid level whose shorter side is under `side`. Its pixels are the cells, so that one set of
/// sizes serves every resolution.
int cell_level(Size frame, int side);

/// `evidence` has a number for each cell. `threshold` makes it a mask.
ObjectValues add_objects(Graph& graph, const Value<GreyImage>& evidence, ThresholdEvidence threshold,
                         Size frame, int level, const CleanUpOptions& options);

}  // namespace marey
