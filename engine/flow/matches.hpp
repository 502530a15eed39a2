#pragma once

#include "marey/flow.hpp"

namespace marey::flow {

struct MatchEffort {
  int reach_px = 32;  ///< On the top level, along its longer side; half of that along the other.
  /// The top level is searched again, with the slopes that its scan has found, and its flow spreads around
  /// corners.
  bool is_top_thorough = true;
};

/// The level of 40 to 79 pixels a side at which matching starts, or `finest` if that is coarser.
int top_match_level(Size frame, int finest);

/// Matches seeds from that level down to `finest`, and fits affine flow to them. `hint` is an earlier frame's
/// flow.
Value<FlowField> add_matches(Graph& graph, const Value<Pyramid>& first, const Value<Pyramid>& second,
                             int finest, const Value<FlowField>& hint, const MatchEffort& effort = {});

/// The variational refinement that follows them.
Value<FlowField> add_refinement(Graph& graph, const Value<Pyramid>& first, const Value<Pyramid>& second,
                                const Value<FlowField>& rough, int warps, float smoothness = 1);

}  // namespace marey::flow
