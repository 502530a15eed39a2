#include "marey/tracking.hpp"

namespace marey {

Value<Corners> add_corners(Graph& graph, const Value<GreyImage>& frame, const DetectorOptions& options,
                           const std::optional<Value<GreyImage>>& mask) {
  const auto corners = mask ? graph.add(DetectMaskedCorners{options.corners}, frame, *mask)
                            : graph.add(DetectCorners{options.corners}, frame);
  return options.subpixel ? graph.add(RefineCorners{}, frame, corners) : corners;
}

TrackValues add_tracks(Graph& graph, const Value<Pyramid>& pyramid, const Value<Corners>& corners,
                       int capacity, const TrackingOptions& options, float least_distance_px) {
  const auto state = graph.state<Tracks>("tracks", {capacity});
  const auto next_id = graph.state<Record<int>>("next track id");
  const auto moved = graph.add(TrackPoints{options}, graph.previous(pyramid), pyramid, state);
  const auto [alive, later_id] = graph.add(RefillTracks{least_distance_px}, moved, corners, next_id);
  graph.carry(state, alive);
  graph.carry(next_id, later_id);
  return {state, moved, alive};
}

}  // namespace marey
