// The graphs of `corners` and `track`, as parts that larger graphs can hold.
#pragma once

#include <optional>

#include "marey/graph.hpp"
#include "marey/tracks.hpp"

namespace marey {

struct DetectorOptions {
  CornerOptions corners;
  bool subpixel = false;
};

Value<Corners> add_corners(Graph& graph, const Value<GreyImage>& frame, const DetectorOptions& options,
                           const std::optional<Value<GreyImage>>& mask = std::nullopt);

struct TrackValues {
  Value<Tracks> state;  ///< To be set, for tracking given points.
  Value<Tracks> moved;  ///< The previous frame's tracks in this frame, with those that ended here.
  Value<Tracks> alive;  ///< Those that go on, then the new ones.
};

/// Tracks with lasting ids, refilled from `corners` up to `capacity`.
TrackValues add_tracks(Graph& graph, const Value<Pyramid>& pyramid, const Value<Corners>& corners,
                       int capacity, const TrackingOptions& options, float least_distance_px);

}  // namespace marey
